"""Folders of models for tests: tiny random ones of the real classes, and dlib's real weights."""

import json
from importlib.util import find_spec
from pathlib import Path
from string import ascii_lowercase

import numpy as np


def dlib_folder():
    return Path(find_spec("face_recognition_models").origin).parent / "models"


def real_variables():
    return {
        "FOVEAL_DETECTOR_MODELS": "facebook/detr-resnet-50",
        "FOVEAL_MASK_MODELS": "facebook/sam-vit-base",
        "FOVEAL_EMBEDDING_MODELS": "facebook/dinov2-small",
        "FOVEAL_FACE_MODELS": str(dlib_folder()),
    }


def tiny_clip(folder):
    import open_clip
    import torch
    from safetensors.torch import save_file

    configuration = {
        "embed_dim": 16,
        "quick_gelu": True,
        "vision_cfg": {"image_size": 64, "layers": 1, "width": 64, "patch_size": 32},
        "text_cfg": {"context_length": 4, "vocab_size": 8, "width": 8, "heads": 1, "layers": 1},
    }
    torch.manual_seed(0)
    folder.mkdir(parents=True, exist_ok=True)
    save_file(open_clip.CLIP(**configuration).state_dict(), folder / "open_clip_model.safetensors")
    (folder / "open_clip_config.json").write_text(json.dumps({"model_cfg": configuration}))
    return folder


def tiny_sam(folder):
    import torch
    from transformers import SamConfig, SamImageProcessor, SamModel, SamProcessor

    vision = {"hidden_size": 32, "output_channels": 32, "num_hidden_layers": 2, "num_attention_heads": 2}
    vision |= {"image_size": 128, "window_size": 3, "global_attn_indexes": [1], "num_pos_feats": 16, "mlp_dim": 64}
    configuration = SamConfig(
        vision_config=vision,
        prompt_encoder_config={"hidden_size": 32, "image_size": 128},
        mask_decoder_config={"hidden_size": 32, "mlp_dim": 32, "num_attention_heads": 2, "iou_head_hidden_dim": 32},
    )
    torch.manual_seed(0)
    model = SamModel(configuration)
    for parameter in model.parameters():  # Many start at zero, which would hide mistakes.
        parameter.data += 0.2 * torch.randn_like(parameter)
    model.save_pretrained(folder)
    sizes = {"size": {"longest_edge": 128}, "pad_size": {"height": 128, "width": 128}}
    SamProcessor(SamImageProcessor(**sizes)).save_pretrained(folder)
    return folder


def tiny_grounding_dino(folder):
    """Its prompts hold 12 tokens, and it spells out any word but a few letter by letter."""
    import torch
    import transformers

    words = ["person", "face", "hot", "dog", "cat", *ascii_lowercase, *(f"##{letter}" for letter in ascii_lowercase)]
    # The model knows BERT's numbers for the tokens that end a phrase.
    tokens = {0: "[PAD]", 100: "[UNK]", 101: "[CLS]", 102: "[SEP]", 103: "[MASK]", 1012: ".", 1029: "?"}
    tokens |= dict(enumerate(words, 200))
    tokenizer = transformers.BertTokenizer({tokens.get(number, f"[unused{number}]"): number for number in range(1030)})
    configuration = transformers.GroundingDinoConfig(
        backbone_config=transformers.SwinConfig(
            embed_dim=8, depths=[1] * 4, num_heads=[1] * 4, window_size=2, out_indices=[2, 3, 4]
        ),
        text_config=transformers.BertConfig(
            vocab_size=1030, hidden_size=16, num_hidden_layers=1, num_attention_heads=1, intermediate_size=16
        ),
        d_model=32,
        encoder_layers=1,
        decoder_layers=2,
        encoder_ffn_dim=32,
        decoder_ffn_dim=32,
        num_queries=4,
        max_text_len=12,
    )
    torch.manual_seed(0)
    transformers.GroundingDinoForObjectDetection(configuration).save_pretrained(folder)
    images = transformers.GroundingDinoImageProcessor(size={"shortest_edge": 128, "longest_edge": 256})
    transformers.GroundingDinoProcessor(images, tokenizer).save_pretrained(folder)
    return folder


def tiny_insightface(folder):
    """A pack whose detector always sees one face, at the top left, and whose recogniser averages 4 × 4 cells."""
    import onnx
    from onnx import helper, numpy_helper

    def save(name, nodes, shape, outputs):
        [source], results = (
            [helper.make_tensor_value_info(key, onnx.TensorProto.FLOAT, size) for key, size in each.items()]
            for each in ({"image": shape}, outputs)
        )
        graph = helper.make_graph(nodes, name, [source], results)
        onnx.save(helper.make_model(graph, ir_version=8, opset_imports=[helper.make_opsetid("", 13)]), folder / name)

    arrays = {
        f"{kind}{stride}": np.zeros((2 * (640 // stride) ** 2, width), np.float32)
        for kind, width in (("score", 1), ("box", 4), ("points", 10))
        for stride in (8, 16, 32)
    }
    # From the first anchor, in strides: InsightFace's own template of five points, at twice its size.
    points = np.array([38.29, 51.70, 73.53, 51.50, 56.03, 71.74, 41.55, 92.37, 70.73, 92.20])
    arrays["score32"][0], arrays["box32"][0], arrays["points32"][0] = 0.9, (0, 0, 7, 7), 2 * points / 32
    folder.mkdir(parents=True, exist_ok=True)
    constants = [helper.make_node("Constant", [], [key], value=numpy_helper.from_array(arrays[key])) for key in arrays]
    save("detector.onnx", constants, [1, 3, 640, 640], {key: array.shape for key, array in arrays.items()})
    cells = helper.make_node("AveragePool", ["image"], ["cells"], kernel_shape=[28, 28], strides=[28, 28])
    save(
        "network.onnx", [cells, helper.make_node("Flatten", ["cells"], ["row"])], ["n", 3, 112, 112], {"row": ["n", 48]}
    )
    return folder
