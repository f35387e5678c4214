"""What a run found out about its scenes, and what an outside inpainter needs."""

from collections.abc import Iterator

import numpy as np
from django.db.models import QuerySet

from foveal.datasets.files import read_pixels
from foveal.datasets.models import ImageObject
from foveal.datasets.zips import zip_stream
from foveal.evaluation.fields import listed
from foveal.evaluation.models import Result, Run
from foveal.platform.exports import as_table, register_export
from foveal.platform.tables import Table
from foveal.vision.editing import grow
from foveal.vision.masks import decode_mask
from foveal.vision.overlays import encode_png


def _paired(run: Run) -> QuerySet[Result]:
    results = run.configurations.all()[0].results.filter(detail__has_key="s1")
    return results.select_related("image__dataset").order_by("image__path")


def _pairs_table(run: Run) -> Table:
    paths = dict(run.dataset.images.exclude(scene="").values_list("pk", "path"))
    rows = (
        (
            each.image.path,
            paths[each.detail["s1"]],
            each.detail["object"],
            each.detail["label"],
            "doubtful" in each.detail,
        )
        for each in _paired(run)
    )
    return Table(["s2", "s1", "object", "label", "doubtful"], rows)


def _inputs(run: Run) -> Iterator[tuple[str, bytes]]:
    for result in _paired(run):
        image = result.image
        mask = decode_mask(ImageObject.objects.get(pk=result.detail["object"]).mask, image.shape)
        yield f"images/{image.path}.png", encode_png(read_pixels(image))
        for passes in listed(run.parameters["growing"]):
            yield f"masks-{passes}/{image.path}.png", encode_png(grow(mask, passes) * np.uint8(255))


def _applies(run: Run) -> bool:
    return run.kind == "manipulate"


register_export(Run, "pairs", "Pairs of frames", as_table(_pairs_table), _applies)
register_export(Run, "inputs", "S2 and masks, to inpaint", {"zip": lambda run: zip_stream(_inputs(run))}, _applies)
