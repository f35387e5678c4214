"""LPIPS (Zhang, Isola, Efros, Shechtman and Wang, CVPR 2018), through the `lpips` package's own layers."""

import warnings
from collections.abc import Callable
from math import nan
from pathlib import Path
from typing import Any

from foveal.vision.arrays import Pixels
from foveal.vision.models import Checkpoint, Role, device
from foveal.vision.models.checkpoints import locate

PUBLISHED = "alex"
"""torchvision's ImageNet AlexNet, which it publishes only as a .pth file."""

SMALLEST_SIDE = 31  # Below this, nothing is left after AlexNet's second pooling.


class Perceptual:
    """The folder holds torchvision's AlexNet or VGG-16, as one safetensors or .pth file."""

    def __init__(self, checkpoint: Checkpoint) -> None:
        import lpips

        weights = _read_weights(checkpoint.folder)
        self.backbone = "alex" if weights["features.0.weight"].shape[-1] == 11 else "vgg"
        with warnings.catch_warnings(action="ignore", category=UserWarning):  # It uses torchvision's older arguments.
            model = lpips.LPIPS(net=self.backbone, pnet_rand=True, verbose=False)
        # Its layers are called slice<n>.<torchvision's index>.
        model.net.load_state_dict({key: weights[f"features.{key.partition('.')[2]}"] for key in model.net.state_dict()})
        self.model = model.to(device()).requires_grad_(False)

    def distance_from(self, original: Pixels) -> Callable[[Pixels], float]:
        """A function that gives the LPIPS of any image of the same size. The original's features are computed once."""
        if min(original.shape[:2]) < SMALLEST_SIDE:
            return lambda copy: nan
        reference = self._features(original)

        def distance(copy: Pixels) -> float:
            layers = zip(self.model.lins, reference, self._features(copy), strict=True)
            return float(sum(weigh((one - other) ** 2).mean() for weigh, one, other in layers))

        return distance

    def _features(self, image: Pixels) -> list[Any]:
        import lpips
        import torch

        signed = torch.tensor(image.copy(), device=device()).permute(2, 0, 1)[None] / 127.5 - 1
        return [lpips.normalize_tensor(layer) for layer in self.model.net(self.model.scaling_layer(signed))]


def _read_weights(folder: Path) -> dict[str, Any]:
    import torch
    from safetensors.torch import load_file

    for path in sorted(folder.glob("*.safetensors")):
        return dict(load_file(path))
    for path in sorted(folder.glob("*.pth")):
        return dict(torch.load(path, map_location="cpu", weights_only=True))
    raise FileNotFoundError("it has no safetensors or .pth file")


def _locate(name: str) -> Checkpoint:
    if name != PUBLISHED:
        return locate(name)
    import torch
    from torchvision.models import AlexNet_Weights

    url, folder = AlexNet_Weights.IMAGENET1K_V1.url, Path(torch.hub.get_dir()) / "foveal-alexnet"
    path = folder / url.rpartition("/")[2]
    revision = path.stem.rpartition("-")[2]  # torchvision ends a file's name with the start of its SHA-256.
    if not path.exists():
        folder.mkdir(parents=True, exist_ok=True)
        torch.hub.download_url_to_file(url, str(path), hash_prefix=revision, progress=False)
    return Checkpoint(name, folder, f"sha256:{revision}")


ROLE = Role(
    "perceptual",
    "The backbone of LPIPS, for PF",
    (PUBLISHED, "timm/vgg16.tv_in1k"),
    Perceptual,
    packages=("torch", "torchvision", "lpips"),
    locate=_locate,
)
