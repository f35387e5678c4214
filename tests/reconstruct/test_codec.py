import io
import zlib
from pathlib import Path

import numpy as np
import PIL.Image
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from skimage import data

from foveal import metrics, vision
from foveal.vision import codec
from foveal.vision.codec import av1
from foveal.vision.codec.container import Frame, unpack
from foveal.vision.codec.plain import CODECS, decode_plain, encode_plain
from foveal.vision.codec.search import last_within

STORED = Path(__file__).parent / "bitstreams"
IMAGE = np.ascontiguousarray(data.chelsea()[40:190, 100:301])
ROI = np.hypot(*(np.indices((150, 201)) - np.reshape([70, 75], (2, 1, 1)))) < 35


def patchwork(image=IMAGE, roi=ROI, caption="Un chat tigré 🐈"):
    return codec.encode_patches(image, roi, vision.select_patches(np.ones(roi.shape), ~roi), caption, speed=10)


@pytest.fixture(scope="module", params=["patches", "layered"])
def content(request):
    return patchwork() if request.param == "patches" else codec.encode_layered(IMAGE, ROI, speed=10)


@pytest.mark.parametrize("full_chroma", [False, True])
def test_a_bare_picture_decodes_exactly_as_its_avif_file(full_chroma):
    file = av1.write_avif(IMAGE, 50, speed=10, full_chroma=full_chroma)
    assert len(av1.bare(file)) < len(file) - 250
    assert np.array_equal(av1.read_bare(av1.bare(file), IMAGE.shape), PIL.Image.open(io.BytesIO(file)))


def test_the_receiver_gets_the_region_the_patches_and_the_caption_and_nothing_else():
    received = codec.receive(patchwork())
    patches = vision.select_patches(np.ones(ROI.shape), ~ROI)
    assert np.array_equal(~received.holes, ROI | (patches.counts(ROI.shape) > 0))
    assert not received.pixels[received.holes].any()
    assert metrics.psnr(IMAGE, received.pixels, ~received.holes) > 30
    assert received.caption == "Un chat tigré 🐈"


@pytest.mark.parametrize("method", ["telea", "navier-stokes"])
def test_inpainting_keeps_known_pixels_and_never_reads_the_holes(method):
    filled = vision.inpaint(IMAGE, ROI, method=method)
    assert np.array_equal(filled[~ROI], IMAGE[~ROI])
    assert np.array_equal(filled, vision.inpaint(IMAGE * ~ROI[..., None], ROI, method=method))
    scratches = np.indices(ROI.shape).sum(axis=0) % 9 == 0
    assert metrics.psnr(IMAGE, vision.inpaint(IMAGE, scratches, method=method), scratches) > 26


def test_layered_keeps_the_region_as_well_as_patches_do_and_the_rest_far_better():
    theirs = patchwork()
    ours = codec.encode_layered(IMAGE, ROI, max_bytes=len(theirs), speed=10)
    assert 0.9 * len(theirs) < len(ours) <= len(theirs)
    layered, patched = codec.decode(ours), codec.decode(theirs)
    assert metrics.psnr(IMAGE, layered, ROI) >= metrics.psnr(IMAGE, patched, ROI)
    assert metrics.psnr(IMAGE, layered, ~ROI) > metrics.psnr(IMAGE, patched, ~ROI) + 5


def test_more_bytes_give_a_better_image_and_never_exceed_the_limit():
    limits = [250, 600, 2000, 8000, 10**9]
    files = [codec.encode_layered(IMAGE, ROI, max_bytes=limit, speed=10) for limit in limits]
    assert all(len(file) <= limit for file, limit in zip(files, limits, strict=True))
    for where in (ROI, ~ROI):
        scores = [metrics.psnr(IMAGE, codec.decode(file), where) for file in files]
        assert scores == sorted(scores)
        assert scores[-1] > 45


def test_too_few_bytes_are_refused_with_the_least_that_will_do():
    with pytest.raises(codec.BitstreamError, match=r"at least (\d+) bytes, not 20") as refusal:
        codec.encode_layered(IMAGE, ROI, max_bytes=20, speed=10)
    least = int(str(refusal.value).split()[7])
    assert len(codec.encode_layered(IMAGE, ROI, max_bytes=least, speed=10)) <= least


def test_sharp_black_on_white_survives_a_base_layer_that_has_lost_it():
    page = np.full((256, 256, 3), 255, np.uint8)
    page[100:124:8, 100:132] = 0
    roi = np.zeros((256, 256), bool)
    roi[96:128, 96:136] = True
    assert metrics.psnr(page, codec.decode(codec.encode_layered(page, roi, max_bytes=330, speed=10)), roi) > 35


def test_grain_stays_out_of_the_region_and_of_a_clean_sky():
    image = IMAGE.copy()
    image[:, 130:] = (120, 160, 220)
    grainy, plain = (codec.decode(codec.encode_layered(image, ROI, grain=grain, speed=10)) for grain in (True, False))
    assert np.array_equal(grainy[ROI], plain[ROI])
    assert np.array_equal(grainy[:, 170:], plain[:, 170:])
    assert metrics.psnr(grainy[:25, :100], plain[:25, :100]) < 50


@settings(max_examples=25)
@given(st.integers(1, 40), st.integers(1, 40), st.sampled_from([0, 0.1, 1]), st.sampled_from([None, 400]))
def test_any_size_and_region_makes_the_round_trip(height, width, share, limit):
    image, roi = IMAGE[:height, :width], np.random.default_rng(height).random((height, width)) < share
    for content in (patchwork(image, roi), codec.encode_layered(image, roi, max_bytes=limit, speed=10)):
        copy = codec.decode(content)
        assert copy.shape == image.shape
        assert not roi.any() or metrics.psnr(image, copy, roi) > 20


def test_every_truncation_is_called_so(content):
    for length in range(1, len(content)):
        with pytest.raises(codec.BitstreamError, match="truncated"):
            codec.decode(content[:length])


def test_every_changed_byte_is_noticed(content):
    for index in range(len(content)):
        with pytest.raises(codec.BitstreamError, match=r"damaged|not a Foveal"):
            codec.decode(content[:index] + bytes([content[index] ^ 4]) + content[index + 1 :])


def test_sections_that_make_no_sense_are_refused_despite_a_good_checksum(content):
    frame = unpack(content)
    for index in range(4):
        for nonsense in (b"", b"\xff" * 13, frame.sections[index][:-5]):
            sections = [*frame.sections[:index], nonsense, *frame.sections[index + 1 :]]
            with pytest.raises(codec.BitstreamError, match="damaged"):
                codec.decode(bytes(Frame(frame.scheme, frame.shape, sections)))
    with pytest.raises(codec.BitstreamError, match="at most 16,384 pixels"):
        codec.decode(bytes(Frame(frame.scheme, (60_000, 60_000), frame.sections)))


def test_a_later_version_asks_for_a_later_foveal(content):
    later = content[:3] + b"\2" + content[4:-4]
    with pytest.raises(codec.BitstreamError, match="later Foveal"):
        codec.decode(later + zlib.crc32(later).to_bytes(4))


@pytest.mark.parametrize("name", ["patches-1", "layered-1", "layered-shrunk-1"])
def test_stored_bitstreams_still_decode_to_the_same_picture(name):
    """Builds of the AVIF library round their colour conversion differently, by a level or two."""
    received = codec.receive((STORED / f"{name}.fvl").read_bytes())
    assert metrics.psnr(np.asarray(PIL.Image.open(STORED / f"{name}.png")), received.pixels) > 48


@pytest.mark.parametrize("name", CODECS)
def test_a_plain_codec_nearly_fills_its_bytes(name):
    file = encode_plain(IMAGE, name, 3000, speed=10)
    assert 2700 < len(file) <= 3000
    assert PIL.Image.open(io.BytesIO(file)).format == name.upper()
    assert metrics.psnr(IMAGE, decode_plain(file)) > 27


@given(st.floats(-20, 120), st.floats(0.01, 50), st.integers(-5, 105))
def test_the_search_finds_the_last_setting_within(edge, slope, start):
    def excess(setting):
        return np.sign(setting - edge) * slope * (setting - edge) ** 2

    assert last_within(excess, 0, 100, start) == max((each for each in range(101) if excess(each) <= 0), default=0)
