"""Whole `segment` and `roi-rank` runs against the plain way, on COCO photos with real DETR, SAM, DINOv2 and dlib.

Times are CPU seconds on one thread, once the models are loaded. Every instance is ranked, by `clip` and by `face`.
"""

import os
import shutil
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from benchmarks._support import cpu_seconds, shared
from foveal.platform.bootstrap import load_django, prepare_database
from foveal.vision import roi_ranks
from foveal.vision.masks import overlaps
from foveal.vision.models import detector, embedding, faces, roles, sam
from tests.models.checkpoints import real_variables

WITH_FACES = "000000329323.jpg"
PERCENTILES = {"clip": (15, 55, 97), "face": (10, 45, 90)}


def measure(quick: bool) -> dict[str, float]:
    folder = shared("data/coco/images")
    others = [path for path in sorted(folder.iterdir()) if path.name != WITH_FACES]
    with TemporaryDirectory() as home:
        os.environ.update(real_variables(), FOVEAL_HOME=home, FOVEAL_DEVICE="cpu", OMP_NUM_THREADS="1")
        for name in ("DATABASE_URL", "REDIS_URL"):
            os.environ.pop(name, None)
        (photos := Path(home, "photos")).mkdir()
        for path in [folder / WITH_FACES, *(others[:1] if quick else others[::3])]:
            shutil.copy(path, photos)
        load_django()
        prepare_database()
        return _compare(photos)


def _compare(photos):
    from benchmarks._plain_ranking import PlainRanking
    from foveal.datasets.files import read_pixels
    from foveal.datasets.importing.service import import_path
    from foveal.evaluation.kinds.segment.labels import DEFAULT_LABELS, parse_labels
    from foveal.platform.projects import DEFAULT_PROJECT, find_project

    dataset = import_path(project=find_project(DEFAULT_PROJECT), name="photos", path=photos, quiet=True).dataset
    for module in (detector, sam, embedding, faces):
        module.ROLE.load()
    segmenting, _ = cpu_seconds(_run, dataset, "segment")
    ranking, run = cpu_seconds(_run, dataset, "roi-rank", "clip", "face", merge_labels=False)

    plain, plain_segmenting, plain_ranking = PlainRanking(parse_labels(DEFAULT_LABELS)), 0, 0
    candidates, scores = {}, {}
    for image in dataset.images.all():
        seconds, (candidates[image], found_faces) = cpu_seconds(plain.segment, pixels := read_pixels(image))
        plain_segmenting += seconds
        if candidates[image]:
            seconds, scores[image] = cpu_seconds(plain.scores, pixels, candidates[image], found_faces)
            plain_ranking += seconds
    ious, same = _agreement(run, candidates, _ranks(scores))

    for role in roles().values():
        role.loaded.clear()
    repeat, _ = cpu_seconds(_run, dataset, "roi-rank", "clip", "face", merge_labels=False, beta=0.2, thresholds="image")
    repeat += cpu_seconds(_run, dataset, "segment", confidence=0.9, min_area=0.01)[0]
    return {
        "images": len(candidates),
        "masks": len(ious),
        "ranks": len(same),
        "baseline_seconds": plain_segmenting + plain_ranking,
        "foveal_seconds": segmenting + ranking,
        "speedup": (plain_segmenting + plain_ranking) / (segmenting + ranking),
        "segment_speedup": plain_segmenting / segmenting,
        "rank_speedup": plain_ranking / ranking,
        "mask_iou": float(np.mean(ious)),
        "ranks_same": float(np.mean(same)),
        "repeat_seconds": repeat,
        "repeat_models_loaded": sum(len(role.loaded) for role in roles().values()),
    }


def _run(dataset, kind, *methods, **parameters):
    from foveal.evaluation.forms import launch_arguments
    from foveal.evaluation.kinds import find_kind
    from foveal.evaluation.launching import run_and_wait

    arguments = launch_arguments(kind=find_kind(kind), dataset=dataset, methods=methods, parameters=parameters)
    return run_and_wait(arguments, quiet=True)


def _ranks(scores):
    ranks = {}
    for method, percentiles in PERCENTILES.items():
        scored = {image: each[method] for image, each in scores.items() if method in each}
        pooled = np.concatenate(list(scored.values()))
        thresholds = roi_ranks.percentile_thresholds(pooled, percentiles, sparse=method == "face")
        for image, each in scored.items():
            ranks[image, method] = roi_ranks.ranks_from_scores(each, thresholds, each == each.max())
    return ranks


def _agreement(run, candidates, ranks):
    """Each of the baseline's masks against the run's most similar one, and whether their ranks are the same."""
    from foveal.evaluation.kinds.roi_rank.candidates import Case

    ious, same = [], []
    for image, theirs in candidates.items():
        if theirs:
            ours = Case(run.entries.get(image=image)).encoded_masks
            table = overlaps([each.mask for each in theirs], ours, image.shape)
            ious += table.max(1).tolist()
            for method in (method for method in PERCENTILES if (image, method) in ranks):
                detail = run.configurations.get(method=method).results.get(image=image, object=None).detail
                same += (np.array(detail["candidate_ranks"])[table.argmax(1)] == ranks[image, method]).tolist()
    return ious, same
