from django.db import models
from django.urls import reverse

from foveal.datasets.models.images import Dataset
from foveal.platform.json_fields import OrderedJSONField
from foveal.platform.models import Project, ProjectOwned
from foveal.workers.models import Job


class Import(ProjectOwned):
    """Files on their way into a dataset. Nothing of them is visible until all of them are stored, in one step."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="imports")
    name = models.CharField(max_length=100, help_text="The dataset to create or add to.")
    dataset = models.ForeignKey(Dataset, models.CASCADE, null=True, related_name="imports")
    local_path = models.TextField(blank=True)
    uploads = models.JSONField(default=list, help_text="The names of the uploaded files, in order.")
    options = models.JSONField(default=dict)
    layout = models.CharField(max_length=50, blank=True)
    confirmed = models.BooleanField(default=False)
    summary = OrderedJSONField(null=True, help_text="What was added or, until confirmed, what would be.")
    notes = models.JSONField(default=list, help_text="How the files were understood.")
    examples = models.JSONField(default=list, help_text="A few of the images, with the points and boxes read for them.")
    job = models.OneToOneField(Job, models.CASCADE, null=True, related_name="+")

    def get_absolute_url(self) -> str:
        return reverse("import", args=[self.pk])

    @property
    def folder(self) -> str:
        return f"projects/{self.project_id}/uploads/{self.pk}"

    @property
    def awaits_review(self) -> bool:
        return self.summary is not None and not self.confirmed


class StagedImage(models.Model):
    of = models.ForeignKey(Import, models.CASCADE, related_name="staged")
    record = models.JSONField()
    fields = models.JSONField(null=True, help_text="The Image's fields, once its files have been read.")
    shapes = models.JSONField(default=list)
