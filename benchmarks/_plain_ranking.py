"""The plain way from a photo to ranks: each library as its documentation shows, in float32, one call at a time.

SAM's encoder still runs only once for each image.
"""

import cv2
import dlib
import numpy as np
import PIL.Image
import torch
from transformers import AutoImageProcessor, AutoModel, AutoModelForObjectDetection, SamModel, SamProcessor

from foveal.vision import roi_ranks
from foveal.vision.candidates import Candidate, tidy
from foveal.vision.masks import decode_mask, encode_mask
from foveal.vision.models import detector, embedding, faces, sam
from foveal.vision.occlusion import squares


class PlainRanking:
    def __init__(self, labels):
        detr, masks, dino, face = (module.ROLE.find().folder for module in (detector, sam, embedding, faces))
        self.labels = labels
        self.detr = AutoModelForObjectDetection.from_pretrained(detr)
        self.detr_processor = AutoImageProcessor.from_pretrained(detr)
        self.sam, self.sam_processor = SamModel.from_pretrained(masks), SamProcessor.from_pretrained(masks)
        self.dino, self.dino_processor = AutoModel.from_pretrained(dino), AutoImageProcessor.from_pretrained(dino)
        self.recogniser = dlib.face_recognition_model_v1(str(face / faces.DLIB_NETWORK))

    @torch.inference_mode()
    def segment(self, image):
        picture, found_faces = PIL.Image.fromarray(image), faces.ROLE.load().detect(image)
        output = self.detr(**self.detr_processor(images=picture, return_tensors="pt"))
        [found] = self.detr_processor.post_process_object_detection(output, 0.7, [image.shape[:2]])
        names = [self.detr.config.id2label[number] for number in found["labels"].tolist()]
        boxes = list(zip(names, found["boxes"].numpy(), found["scores"].tolist(), strict=True))
        boxes = [row for row in boxes if row[0] in self.labels] + [("face", f.box, f.score) for f in found_faces]
        candidates, encoded = [], None
        for label, box, score in boxes:
            box = box.clip(0, picture.size * 2).tolist()
            inputs = self.sam_processor(images=picture, input_boxes=[[box]], return_tensors="pt")
            if encoded is None:
                encoded = self.sam.get_image_embeddings(inputs.pixel_values)
            output = self.sam(image_embeddings=encoded, input_boxes=inputs.input_boxes.float(), multimask_output=False)
            sizes = inputs.original_sizes, inputs.reshaped_input_sizes
            [mask] = self.sam_processor.post_process_masks(output.pred_masks, *sizes)
            candidates.append(Candidate(label, encode_mask(mask[0, 0].numpy()), score))
        return tidy(candidates, image.shape[:2])[0], found_faces

    def scores(self, image, candidates, found_faces):
        """By method. Without a face, `face` has none."""
        masks = [decode_mask(each.mask, image.shape[:2]) for each in candidates]
        whole = self._embed(image)
        cosines = np.array([self._embed(roi_ranks.isolated_view(image, mask)) @ whole for mask in masks])
        scores = {"clip": roi_ranks.size_compensated(cosines, np.array([mask.mean() for mask in masks]))}
        if found_faces:
            heat = np.max([self._heat(image, face) for face in found_faces], axis=0)
            heatmap = (255 * (heat - heat.min()) / np.ptp(heat)).round().astype(np.uint8)
            scores["face"] = np.array([roi_ranks.heat_score(heatmap, mask).score for mask in masks])
        return scores

    @torch.inference_mode()
    def _embed(self, image):
        row = self.dino(**self.dino_processor(images=PIL.Image.fromarray(image), return_tensors="pt")).pooler_output[0]
        return (row / row.norm()).numpy()

    def _heat(self, image, face):
        crop, total, count = cv2.warpAffine(image, face.to_crop, (150, 150)), *np.zeros((2, 150, 150))
        whole = np.array(self.recogniser.compute_face_descriptor(crop))
        for square in squares(150):
            covered = crop.copy()
            covered[square] = crop.mean((0, 1)).round()
            row = np.array(self.recogniser.compute_face_descriptor(covered))
            total[square] += 1 - row @ whole / np.linalg.norm(row) / np.linalg.norm(whole)
            count[square] += 1
        return cv2.warpAffine(total / count, cv2.invertAffineTransform(face.to_crop), image.shape[1::-1])
