"""`learned` in a run: extracting features, fitting a readout per fold, and drawing its maps."""

from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import numpy as np

from foveal.datasets.files import read_pixels
from foveal.datasets.grouping import independent_groups
from foveal.datasets.models import Dataset, Image
from foveal.evaluation.declarations import Choices, Parameter
from foveal.evaluation.files import read_artefact, store_artefact
from foveal.evaluation.models import Run
from foveal.evaluation.neural import ModelParameter, cache_entry, recorded_revision, run_model
from foveal.evaluation.stages import ImageStage, PinStage
from foveal.evaluation.truth import frozen_clicks
from foveal.platform.errors import FovealError
from foveal.vision.arrays import Array
from foveal.vision.fitting import Example, fit_readout, group_folds
from foveal.vision.models import ModelError
from foveal.vision.models.features import DEPTHS, PATCHES, ROLE
from foveal.vision.readout import Readout
from foveal.workers.cache import CacheEntry

FOLDS = 5


def _predictors(dataset: Dataset) -> Choices:
    names = dataset.project.predictors.values_list("name", flat=True)
    return [("", "Fit to this dataset's clicks"), *((name, name) for name in names)]


PREDICTOR = Parameter("predictor", "", "A saved predictor for the learned method to apply.", choices=_predictors)
FIT_IMAGES = Parameter("fit_images", 150, "The learned method is fitted to at most so many images.", low=2, high=1000)
SAVE_AS = Parameter("save_as", "", "Save what the learned method fits as a predictor of this name.")
PARAMETERS = (PREDICTOR, ModelParameter(ROLE), FIT_IMAGES)


def _features_entry(run: Run, image: Image) -> CacheEntry:
    return cache_entry(image, ROLE, recorded_revision(run, ROLE), [PATCHES, DEPTHS])


def _features(run: Run, image: Image) -> Array:
    if (arrays := _features_entry(run, image).read()) is None:
        raise FovealError("Its features are not in the cache. Retry the run to extract them.")
    return arrays["features"]


def learned_map(run: Run, image: Image) -> Array:
    fitted = run.pinned["learned"]
    name = fitted["readouts"][fitted["fold_of"][str(image.pk)] if "fold_of" in fitted else 0]
    return stored_readout(run, name).saliency(_features(run, image), image.shape)


@lru_cache(maxsize=2 * FOLDS)
def stored_readout(run: Run, name: str) -> Readout:
    return Readout.from_bytes(read_artefact(run, name))


class ExtractFeatures(ImageStage[None]):
    title = "Extracting features"

    def compute(self, item: int) -> None:
        image, model = self.entries[item].image, run_model(self.run, ROLE)
        if (wanted := self.run.pinned.get("learned", {}).get("model", str(model.checkpoint))) != str(model.checkpoint):
            raise ModelError(f"The predictor was fitted to {wanted}, but this worker has {model.checkpoint}.")
        if not (entry := _features_entry(self.run, image)).exists():
            entry.get(lambda: {"features": model.adapter.extract(read_pixels(image))}, compress=False)

    def store(self, outputs: dict[int, None]) -> None:
        """They are in the cache."""


class FitReadouts(PinStage):
    """Each fold's images are predicted by a readout that saw no image of their groups, even to choose settings."""

    title, key = "Fitting the readout", "learned"

    def work(self) -> dict[str, Any]:
        images = list(self.run.dataset.images.filter(pk__in=self.run.entries.values("image")).order_by("path"))
        groups = independent_groups(images)
        examples = self._examples(images, groups)
        if len({example.group for example in examples.values()}) < 2:
            raise FovealError(
                "learned needs clicks on at least two independent groups of images, or a saved predictor."
            )
        folds = group_folds(groups, FOLDS, weights=np.isin(np.arange(len(images)), list(examples)) + 1e-6)
        fits = [
            fit_readout([example for index, example in examples.items() if folds[index] != fold])
            for fold in range(folds.max() + 1)
        ]
        return {
            "model": self.run.versions["features_model"],
            "readouts": [store_artefact(self.run, readout.to_bytes(), "npz") for readout, _ in fits],
            "settings": [settings._asdict() for _, settings in fits],
            "fold_of": {str(image.pk): int(fold) for image, fold in zip(images, folds, strict=True)},
            "seen": sorted({images[index].pixel_hash for index in examples}),
        }

    def _examples(self, images: Sequence[Image], groups: Array) -> dict[int, Example]:
        """By index in `images`. Groups take turns, so that a sample spans as many as it can."""
        turns, examples = dict[int, int](), dict[int, Example]()
        taken: Counter[int] = Counter()
        for index in sorted(range(len(images)), key=lambda index: images[index].pixel_hash):
            turns[index] = taken[groups[index]]
            taken[groups[index]] += 1
        for index in sorted(turns, key=turns.__getitem__):
            image = images[index]
            entry = self.run.entries.filter(image=image, truth__isnull=False).first()
            if entry and len(points := frozen_clicks(entry)[0]) and _features_entry(self.run, image).exists():
                shares = (np.floor(points) + 0.5) / image.shape[::-1]
                examples[index] = Example(_features(self.run, image), shares, int(groups[index]))
            if len(examples) == self.run.parameters["fit_images"]:
                break
        return examples
