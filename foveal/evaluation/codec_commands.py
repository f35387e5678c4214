"""`foveal encode` and `foveal decode`, which work on files and need no database."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import click
import numpy as np
import PIL.Image

from foveal import metrics, vision
from foveal.datasets.reading.images import decode_image, open_upright
from foveal.platform.cli import json_option
from foveal.platform.errors import FovealError
from foveal.vision import codec
from foveal.vision.arrays import Mask, Pixels
from foveal.vision.codec.av1 import QUALITY, SPEED
from foveal.vision.cues import CUES
from foveal.vision.inpainting import METHODS as INPAINTERS
from foveal.vision.models import ModelError, inpainting
from foveal.vision.patches import SELECTORS

FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
METHODS = ["layered", *(f"{selector}+{cue}" for selector in SELECTORS for cue in CUES)]
SAVING: dict[str, dict[str, Any]] = {
    ".png": {"compress_level": 1},
    ".webp": {"lossless": True, "method": 0},
    **{extension: {"quality": 95, "subsampling": "4:4:4"} for extension in (".jpg", ".jpeg")},
    **{extension: {} for extension in (".tif", ".tiff", ".bmp")},
}

output_option = click.option("-o", "--output", required=True, type=click.Path(dir_okay=False, path_type=Path))
seed_option = click.option("--seed", default=42, show_default=True, type=click.IntRange(0, 2**31 - 1))


@click.command()
@click.argument("image", type=FILE)
@click.option("--roi", required=True, type=FILE, help="A mask of the image's size, bright in the region of interest.")
@output_option
@click.option("--bytes", "max_bytes", type=click.IntRange(1), help="The most that the file may take.")
@click.option(
    "--method",
    default="layered",
    type=click.Choice(METHODS),
    metavar="NAME",
    help="layered (the default), or SELECTOR+CUE as in fps+edge.",
)
@click.option("--quality", default=QUALITY, show_default=True, type=click.IntRange(0, 100), help="Of the region.")
@click.option("--speed", default=SPEED, show_default=True, type=click.IntRange(0, 10), help="Lower compresses better.")
@click.option("--grain/--no-grain", default=True, help="Whether layered replaces lost texture with noise.")
@click.option("--budget", default=0.15, show_default=True, type=click.FloatRange(0, 1), help="What patches cover.")
@click.option("--caption", default="", help="Sent with patches, as the inpainter's prompt.")
@seed_option
@json_option
def encode(
    image: Path,
    roi: Path,
    output: Path,
    max_bytes: int | None,
    method: str,
    grain: bool,
    budget: float,
    caption: str,
    seed: int,
    as_json: bool,
    **avif: int,
) -> None:
    """Compress IMAGE, keeping a region at full quality."""
    _refuse_overwriting(output, image, roi)
    with _about(image):
        pixels = decode_image(image.read_bytes())
    with _about(roi):
        region = _read_mask(roi.read_bytes(), pixels)
    with _about(image):
        if method == "layered":
            content = codec.encode_layered(pixels, region, max_bytes=max_bytes, grain=grain, **avif)
        else:
            selector, cue = method.split("+")
            field = vision.cues(pixels, ~region, names=[cue])[cue]
            patches = vision.select_patches(field, ~region, selector=selector, budget=budget, seed=seed)
            content = codec.PatchEncoder(pixels, region, **avif).encode(patches, caption, max_bytes=max_bytes)
    with _about(output):
        output.write_bytes(content)
    bpp, roi_psnr = 8 * len(content) / region.size, metrics.psnr(pixels, codec.receive(content).pixels, region)
    figures = {"method": method, "bytes": len(content), "bpp": bpp, "roi_psnr": roi_psnr if region.any() else None}
    quality = f"the region at {roi_psnr:.1f} dB" if region.any() else "no region, since the mask is empty"
    click.echo(json.dumps(figures) if as_json else f"{output}: {len(content):,} bytes ({bpp:.2f} bpp), with {quality}.")


@click.command()
@click.argument("file", type=FILE)
@output_option
@click.option(
    "--decoder",
    default="telea",
    show_default=True,
    type=click.Choice([*INPAINTERS, "diffusion"]),
    help="What fills the holes between patches.",
)
@seed_option
@json_option
def decode(file: Path, output: Path, decoder: str, seed: int, as_json: bool) -> None:
    """Turn FILE, from `foveal encode` or a reconstruct run, back into an image."""
    _refuse_overwriting(output, file)
    if (extension := output.suffix.lower()) not in SAVING:
        raise FovealError(f"The output's name must end in one of {', '.join(SAVING)}.")
    with _about(file):
        received = codec.receive(file.read_bytes())
        if not received.holes.any():
            pixels = received.pixels
        elif decoder == "diffusion":
            task = inpainting.Task(received.pixels, received.holes, received.caption, seed)
            pixels = inpainting.ROLE.load().inpaint([task])[0]
        else:
            pixels = vision.inpaint(received.pixels, received.holes, method=decoder)
    with _about(output):
        PIL.Image.fromarray(pixels).save(output, **SAVING[extension])
    height, width = received.holes.shape
    figures = {"width": width, "height": height, "inpainted": float(received.holes.mean()), "caption": received.caption}
    click.echo(json.dumps(figures) if as_json else f"{output}: {width} × {height}.")


def _read_mask(content: bytes, pixels: Pixels) -> Mask:
    """The opaque part of a cut-out, and otherwise what is brighter than half the brightest value."""
    picture = open_upright(content)
    if picture.size != (size := (pixels.shape[1], pixels.shape[0])):
        raise FovealError(f"The mask is {picture.width} × {picture.height}, but the image is {size[0]} × {size[1]}.")
    if picture.mode.startswith(("I", "F")):
        levels = np.asarray(picture)
    else:
        channels = np.asarray(picture.convert("RGBA"))
        levels = channels[..., 3] if np.ptp(channels[..., 3]) > 127 else channels[..., :3].max(axis=2)
    return np.asarray(levels > levels.max() / 2)


def _refuse_overwriting(output: Path, *inputs: Path) -> None:
    if output.exists() and any(map(output.samefile, inputs)):
        raise FovealError(f"{output} is also an input. Give the output another name.")


@contextmanager
def _about(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise FovealError(f"{path}: {error.strerror or error}.") from error
    except (FovealError, ModelError, codec.BitstreamError, inpainting.BlankedError) as error:
        raise FovealError(f"{path}: {error}") from error
