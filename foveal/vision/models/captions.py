"""Captions from BLIP, for images that have none."""

import PIL.Image

from foveal.vision.arrays import Pixels
from foveal.vision.models import Checkpoint, Role, device
from foveal.vision.models.pretrained import load_processor, load_weights

MAX_TOKENS = 40


class Captioner:
    def __init__(self, checkpoint: Checkpoint) -> None:
        from transformers import BlipForConditionalGeneration, BlipProcessor

        self.model = load_weights(BlipForConditionalGeneration, checkpoint)
        self.processor = load_processor(BlipProcessor, checkpoint)

    def caption(self, image: Pixels) -> str:
        """Decoded greedily, so that an image always gets the same words."""
        inputs = self.processor(images=PIL.Image.fromarray(image), return_tensors="pt").to(device())
        tokens = self.model.generate(**inputs, max_new_tokens=MAX_TOKENS, do_sample=False)
        return str(self.processor.decode(tokens[0], skip_special_tokens=True)).strip()


ROLE = Role(
    "captions",
    "The model that captions images that have no caption",
    ("Salesforce/blip-image-captioning-base",),
    Captioner,
)
