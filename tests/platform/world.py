"""A project that holds one of everything, made through the API."""

import io
import json
from contextlib import contextmanager
from unittest.mock import patch

from django.apps import apps
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import transaction
from django.test import Client

from foveal.annotations.clicks.models import Study
from foveal.evaluation.kinds import run_kinds
from foveal.platform.models import ApiToken, Membership, Project, ProjectOwned, User
from foveal.vision.candidates import Candidate
from tests.clicks.crowd import Visitor
from tests.ranks.desk import BOXES, Desk, box_mask, settle
from tests.samples import encoded, picture

MARK = "zqzqzq"
# A formula, an attribute in both kinds of quote, a tag, a LaTeX command and its special characters.
HOSTILE = f"""=1+"{MARK}="'{MARK}='<{MARK}>\\{MARK}{{&%}}ž"""

# For kinds of run whose defaults are slow, or need a model or more than this dataset has.
LAUNCHES = {
    "saliency": {"methods": ["sara", "itti"]},
    "roi-rank": {"methods": ["area", "clicks", "annotators"]},
    "reconstruct": {
        "limit": 1,
        "methods": ["fps+edge", "jpeg"],
        "parameters": {"decoder": "navier-stokes", "scores": "none", "speed": 10},
    },
}


@contextmanager
def undone():
    with transaction.atomic():
        yield
        transaction.set_rollback(True)


def signed_in(user):
    client = Client(raise_request_exception=False)
    client.force_login(user)
    client.user = user
    return client


def call(client, method, path, multipart=False, **body):
    options = {} if multipart else {"content_type": "application/json"}
    response = getattr(client, method)(f"/api/{path}", body, **options)
    assert response.status_code < 300, (path, body, response.content)
    return response.json()


def rows_of(project):
    """By model, all rows that the project owns."""
    owned = (model for model in apps.get_models() if issubclass(model, ProjectOwned))
    rows = {model: model._default_manager.filter(**{model.project_path: project}).order_by("pk") for model in owned}
    return rows | {ApiToken: ApiToken.objects.filter(user__memberships__project=project)}


def upload(name, content):
    return SimpleUploadedFile(name, content if isinstance(content, bytes) else json.dumps(content).encode())


def dataset_files(text):
    """Two scenes of two frames with depth, and COCO objects and captions."""
    stem = text.replace("\\", "")
    paths = [f"{stem}{scene}/{frame}_colour.jpeg" for scene in "ab" for frame in (1, 2)]
    files = {}
    for seed, path in enumerate(paths):
        files[f"Part 2 - Multiple Objects/{path}"] = encoded(picture(seed), "JPEG")
        files[f"Part 2 - Multiple Objects/{path.replace('colour.jpeg', 'depth8.png')}"] = encoded(picture(seed)[..., 0])
    objects = [
        {"image_id": image, "category_id": index, "segmentation": {"size": [120, 160], "counts": box_mask(*box)}}
        for image in range(len(paths))
        for index, (_, box) in enumerate(BOXES[:3])
    ]
    coco = {
        "images": [{"id": at, "file_name": path, "width": 160, "height": 120} for at, path in enumerate(paths)],
        "categories": [{"id": index, "name": f"{text}{index}"} for index in range(3)],
    }
    captions = [{"id": image, "image_id": image, "caption": text} for image in range(len(paths))]
    return files, {
        f"{stem}.json": coco | {"annotations": [each | {"id": at} for at, each in enumerate(objects)]},
        "captions.json": coco | {"annotations": captions},
    }


def build_project(slug, text, work):
    """All that its users can name or write is `text`. The owner's username is the slug."""
    owner, helper = (signed_in(User.objects.create(username=name)) for name in (slug, text))
    created = call(owner, "post", "projects", name=text)["slug"]
    Project.objects.filter(slug=created).update(slug=slug)
    project = Project.objects.get(slug=slug)
    Membership.objects.create(project=project, user=helper.user, role="annotator")
    ApiToken.issue(user=owner.user, name=text)
    call(owner, "post", "invitations", project=slug, role="owner")
    project.predictors.create(name=text, origin=text, readout=b"weights", seen=[], simulated=True)

    for files, review in zip(
        [*dataset_files(text), {"one.png": encoded(picture())}], [False, False, True], strict=True
    ):
        uploads = [upload("file", content) for content in files.values()]
        call(owner, "post", "imports", True, project=slug, name=text, files=uploads, paths=list(files), review=review)
        work()
    dataset = project.datasets.get()
    project.datasets.update(description=text)
    subset = call(owner, "post", "subsets", dataset=dataset.pk, name=text)["id"]

    texts = dict.fromkeys(["name", "instructions", "consent", "prompt"], text)
    study = call(owner, "post", "studies", dataset=dataset.pk, subset=subset, state="open", simulated=True, **texts)
    for index in range(6):
        Visitor(Study.objects.get(pk=study["id"])).finish(x=20 + 15 * index, y=20)

    truth = _annotate(dataset, owner, helper, text)
    _run_every_kind(dataset, owner, text, truth, work)
    assert not [(job.title, job.error) for job in project.jobs.all() if job.error or job.failures.exists()]
    return project


def _annotate(dataset, owner, helper, text):
    people = [owner.user.username, helper.user.username]
    texts = {"name": text, "guideline": text, "rank_descriptions": [text] * 5}
    task = call(owner, "post", "tasks", dataset=dataset.pk, annotators=people, **texts)["id"]
    for first, desk in enumerate([Desk(owner, task), Desk(helper, task)], 1):
        while held := desk.claim():
            ranks = {each["label"]: rank for rank, each in enumerate(held[0]["objects"], first)}
            desk.save(held[0], ranks, flag=text)
    settle(owner, held_image := dataset.tasks.get().entries.first().pk, ranks)
    assert call(owner, "get", f"task-images/{held_image}")["settled_by"]
    call(owner, "post", f"tasks/{task}/freeze", name=text)
    return {image.path: ranks for image in dataset.images.all()}


def _run_every_kind(dataset, owner, text, ranks, work):
    for kind in run_kinds():
        call(owner, "post", "runs", dataset=dataset.pk, kind=kind, **LAUNCHES.get(kind, {}))
    predictions = io.BytesIO(json.dumps(ranks).encode())
    predictions.name = text.replace("\\", "") + ".json"
    call(owner, "post", "runs", True, dataset=dataset.pk, kind="roi-rank", methods=["area"], predictions=predictions)
    segment = "foveal.evaluation.kinds.segment.kind"
    with (
        patch(f"{segment}.with_models", lambda run, roles, stage, finder: [stage]),
        patch(f"{segment}.detect", lambda run, image: [Candidate(text, box_mask(10, 10, 50, 50), 0.9)]),
    ):
        work()
