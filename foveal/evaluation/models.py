"""Runs and their results, in one shape for every kind of run."""

from functools import partial
from typing import Any
from uuid import uuid4

from django.db import models, transaction
from django.db.models import Q
from django.db.models.signals import post_delete, pre_delete
from django.dispatch import receiver
from django.urls import reverse

from foveal.datasets.models import Dataset, Image, ImageObject, Subset
from foveal.platform.json_fields import OrderedJSONField
from foveal.platform.models import Project, ProjectOwned
from foveal.platform.storage import delete_folder
from foveal.workers.models import Job


class Run(ProjectOwned):
    project_path = "dataset__project"

    dataset = models.ForeignKey(Dataset, models.CASCADE, related_name="runs")
    subset = models.ForeignKey(Subset, models.SET_NULL, null=True, related_name="+")
    kind = models.CharField(max_length=30)
    parameters = OrderedJSONField()
    pinned = OrderedJSONField(default=dict, help_text="What identifies the ground truth, fixed at launch.")
    versions = models.JSONField(default=dict, help_text="Of the packages and models that did the work.")
    simulated = models.BooleanField(default=False, help_text="Whether any of the ground truth is simulated.")
    summary = OrderedJSONField(default=dict, help_text="Estimates by configuration and metric, once finished.")
    job = models.OneToOneField(Job, models.CASCADE, null=True, related_name="+")
    key = models.UUIDField(default=uuid4, help_text="Names its folder, which is filled before it has an id.")
    created_at = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return f"Run {self.pk}"

    def get_absolute_url(self) -> str:
        return reverse("run", args=[self.pk])

    @property
    def folder(self) -> str:
        return f"projects/{self.dataset.project_id}/runs/{self.key.hex}"

    def scored_images(self) -> list[Image]:
        return list(Image.objects.filter(pk__in=self.entries.filter(scored=True).values("image")).order_by("path"))


@receiver(pre_delete, sender=Run)
def _delete_files(instance: Run, **_: Any) -> None:
    transaction.on_commit(partial(delete_folder, instance.folder))


@receiver(post_delete, sender=Run)
def _delete_job(instance: Run, **_: Any) -> None:
    Job.objects.filter(pk=instance.job_id or 0).delete()


class Configuration(models.Model):
    """A method with all its parameters, the run's own included."""

    run = models.ForeignKey(Run, models.CASCADE, related_name="configurations")
    label = models.CharField(max_length=200)
    method = models.CharField(max_length=100)
    parameters = models.JSONField()

    class Meta:
        ordering = ["pk"]
        constraints = [models.UniqueConstraint(fields=["run", "label"], name="labels_are_unique_in_a_run")]


class RunImage(models.Model):
    """An image of a run, with a copy of its ground truth that later clicks and edits cannot change."""

    run = models.ForeignKey(Run, models.CASCADE, related_name="entries", db_index=False)
    image = models.ForeignKey(Image, models.CASCADE, related_name="+")
    scored = models.BooleanField(db_default=False)
    truth = models.JSONField(null=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["run", "image"], name="an_image_is_in_a_run_once")]


class Result(models.Model):
    configuration = models.ForeignKey(Configuration, models.CASCADE, related_name="results")
    image = models.ForeignKey(Image, models.CASCADE, related_name="+")
    object = models.ForeignKey(ImageObject, models.CASCADE, null=True, related_name="+")
    values = models.JSONField(help_text="Numbers by key. An undefined value has no key.")
    detail = models.JSONField(default=dict, help_text="What the image view draws, and the names of stored artefacts.")

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["configuration", "image"], condition=Q(object=None), name="one_per_image"),
            # Without the condition, SQLite expects one row with no object in this index, and walks them all.
            models.UniqueConstraint(
                fields=["configuration", "object"], condition=Q(object__isnull=False), name="one_per_object"
            ),
        ]


class Predictor(ProjectOwned):
    """What `learned` fitted, kept so that it can be applied to other images."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="predictors")
    name = models.CharField(max_length=100)
    features_model = models.TextField()
    checkpoint = models.TextField(help_text="The model whose features it reads, with its revision.")
    readout = models.BinaryField()
    origin = models.TextField(help_text="The run that fitted it.")
    seen = models.JSONField(help_text="The pixel hashes of the images that it was fitted to.")
    simulated = models.BooleanField(help_text="Whether any of the clicks that it was fitted to are simulated.")
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["name"]
        constraints = [models.UniqueConstraint(fields=["project", "name"], name="predictor_names_are_unique")]

    def __str__(self) -> str:
        return self.name
