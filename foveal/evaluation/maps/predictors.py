"""Saving what `learned` fitted, and applying it elsewhere."""

from django.db import transaction

from foveal.datasets.grouping import independent_groups
from foveal.datasets.names import unused_name
from foveal.evaluation.files import store_artefact
from foveal.evaluation.maps.learning import stored_readout
from foveal.evaluation.models import Predictor, Run
from foveal.evaluation.stages import PinStage
from foveal.platform.errors import FovealError
from foveal.platform.models import Project
from foveal.platform.projects import lock_project
from foveal.vision.readout import Readout

MAX_NAME_LENGTH = 100


def check_name(project: Project, name: str) -> None:
    if not 0 < len(name) <= MAX_NAME_LENGTH or not name.isprintable():
        raise FovealError(f"A predictor's name has 1 to {MAX_NAME_LENGTH} printable characters.")
    if project.predictors.filter(name=name).exists():
        raise FovealError(f"The project already has a predictor called {name!r}.")


@transaction.atomic
def save_predictor(*, run: Run, name: str) -> Predictor:
    """The mean of the folds' readouts."""
    if "fold_of" not in (fitted := run.pinned.get("learned", {})):
        raise FovealError(f"{run} has not fitted the learned method, so it has no predictor to save.")
    lock_project(project := run.dataset.project)
    check_name(project, name := name.strip())
    return project.predictors.create(
        name=name,
        features_model=run.parameters["features_model"],
        checkpoint=fitted["model"],
        readout=Readout.mean([stored_readout(run, each) for each in fitted["readouts"]]).to_bytes(),
        origin=f"{run} on {run.dataset}",
        seen=fitted["seen"],
        simulated=run.pinned["clicks"]["simulated"] > 0,
    )


class SavePredictor(PinStage):
    title, key = "Saving the predictor", "saved_as"

    def work(self) -> str:
        return str(self.run.parameters["save_as"])

    def save(self, output: str) -> None:
        name = unused_name(output, set(self.run.dataset.project.predictors.values_list("name", flat=True)))
        super().save(save_predictor(run=self.run, name=name).name)


def pin_predictor(run: Run) -> Predictor:
    """The run keeps a copy, so the predictor can be deleted."""
    predictor = run.dataset.project.predictors.get(name=run.parameters["predictor"])
    readouts = [store_artefact(run, bytes(predictor.readout), "npz")]
    about = {"origin": predictor.origin, "simulated": predictor.simulated}
    run.pinned["learned"] = {"model": predictor.checkpoint, "readouts": readouts, **about}
    return predictor


def refuse_seen_images(run: Run, predictor: Predictor) -> None:
    images, seen = list(run.dataset.images.order_by("path")), set(predictor.seen)
    groups, scored = independent_groups(images), set(run.entries.values_list("image", flat=True))
    known = {group for image, group in zip(images, groups, strict=True) if image.pixel_hash in seen}
    if leaks := [image for image, group in zip(images, groups, strict=True) if group in known and image.pk in scored]:
        raise FovealError(
            f"{predictor.name} was fitted to the scenes of {len(leaks):,} of these images, such as {leaks[0].path}, so "
            "its scores would flatter it. Choose other images, or no predictor, which cross-validates."
        )
