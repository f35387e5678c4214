import cv2
import numpy as np
import pandas as pd
import pytest
from skimage import data
from skimage.metrics import peak_signal_noise_ratio, structural_similarity

from foveal import metrics
from foveal.metrics.standings import standings

ORIGINAL = data.coffee()[:200, :260]
COPY = cv2.GaussianBlur(ORIGINAL, (0, 0), 2)


def test_psnr_and_ssim_agree_with_scikit_image():
    options = {"channel_axis": 2, "gaussian_weights": True, "use_sample_covariance": False}
    assert metrics.ssim(ORIGINAL, COPY) == pytest.approx(structural_similarity(ORIGINAL, COPY, **options), abs=1e-5)
    assert metrics.psnr(ORIGINAL, COPY) == pytest.approx(peak_signal_noise_ratio(ORIGINAL, COPY))
    mask = ORIGINAL[..., 0] > 150
    assert metrics.psnr(ORIGINAL, COPY, mask) == pytest.approx(peak_signal_noise_ratio(ORIGINAL[mask], COPY[mask]))


def test_equal_images_empty_masks_and_tiny_images_have_stated_answers():
    assert (metrics.psnr(COPY, COPY), metrics.ssim(COPY, COPY)) == (100, pytest.approx(1))
    assert np.isnan(metrics.psnr(ORIGINAL, COPY, np.zeros((200, 260), bool)))
    assert np.isnan(metrics.ssim(COPY[:10], COPY[:10]))
    assert metrics.perceptual_fidelity(1.2) == 0
    with pytest.raises(ValueError, match="shapes"):
        metrics.psnr(ORIGINAL, COPY[1:])


def test_standings_agree_with_pandas():
    table = pd.DataFrame(np.random.default_rng(0).integers(5, size=(30, 4)) / 4)
    figures, ranks = standings(table.to_numpy()), table.rank(axis=1, ascending=False)
    np.testing.assert_allclose(figures["rank"], ranks.mean())
    np.testing.assert_allclose(figures["rank_sd"], ranks.std())
    np.testing.assert_allclose(figures["loss"], table.rsub(table.max(axis=1), axis=0).mean())
    np.testing.assert_allclose(figures["deviation"], table.sub(table.mean(axis=1), axis=0).mean(), atol=1e-12)
    assert standings(np.array([[1, 1, 0], [0, 2, 1]]))["win_rate"].tolist() == [0.25, 0.75, 0]
