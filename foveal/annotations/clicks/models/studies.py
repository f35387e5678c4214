import secrets
from typing import Any

from django.core.validators import MaxValueValidator, MinValueValidator, RegexValidator
from django.db import models
from django.urls import reverse

from foveal.annotations.clicks.models.clicks import ClickSource
from foveal.datasets.models import Dataset, ObjectSet, Subset
from foveal.platform.models import ProjectOwned

INSTRUCTIONS = (
    "You will see a few images, one at a time. On each, tap or click the point that first draws your attention. "
    "There are no wrong answers. It takes about a minute."
)
CONSENT = (
    "We record where and when you tap, the path of your mouse if you use one, and your kind of device, system and "
    "browser. We do not record your name or IP address. Taking part is voluntary. You can stop at any time, and erase "
    "your answers by opening this link again in this browser."
)


class Device(models.TextChoices):
    PHONE = "phone"
    TABLET = "tablet"
    DESKTOP = "desktop"


def all_devices() -> list[str]:
    return Device.values


def new_key() -> str:
    return "".join(secrets.choice("abcdefghjkmnpqrstuvwxyz23456789") for _ in range(12))


def _between(low: float, high: float) -> list[Any]:
    return [MinValueValidator(low), MaxValueValidator(high)]


class Study(ProjectOwned):
    project_path = "dataset__project"

    class State(models.TextChoices):
        DRAFT = "draft"
        OPEN = "open"
        PAUSED = "paused"
        CLOSED = "closed"

    class Target(models.TextChoices):
        FIXED = "fixed", "At a fixed number of clicks"
        CONFIDENCE = "confidence", "As soon as its most-clicked object is settled"

    class Recruiter(models.TextChoices):
        NONE = "none", "Anyone with the link; show a completion code"
        PROLIFIC = "prolific", "Prolific"
        SONA = "sona", "SONA"
        OTHER = "other", "Another service"

    dataset = models.ForeignKey(Dataset, models.CASCADE, related_name="studies")
    source = models.OneToOneField(ClickSource, models.CASCADE, related_name="study")
    key = models.CharField(max_length=12, unique=True, default=new_key, help_text="The public part of its link.")
    state = models.CharField(max_length=10, choices=State, default=State.DRAFT)
    created_at = models.DateTimeField(auto_now_add=True)

    name = models.CharField(max_length=100, help_text="Participants see this as the title.")
    subset = models.ForeignKey(Subset, models.RESTRICT, null=True, blank=True, related_name="+", verbose_name="images")
    instructions = models.TextField(default=INSTRUCTIONS, max_length=20_000)
    consent = models.TextField(default=CONSENT, max_length=20_000)
    prompt = models.CharField(max_length=200, default="Tap the point that first draws your attention.")

    batch_size = models.IntegerField("images per participant", default=10, validators=_between(1, 200))
    separator_count = models.IntegerField(
        "separators before each image",
        default=3,
        validators=_between(0, 10),
        help_text="They keep one image from biasing the next.",
    )
    separator_ms = models.IntegerField("time per separator (ms)", default=300, validators=_between(100, 5000))
    separators = models.ForeignKey(
        Dataset,
        models.SET_NULL,
        null=True,
        blank=True,
        related_name="+",
        help_text="To use your own, import them as a dataset. The built-in ones do not flash.",
    )
    practice = models.BooleanField("start with a practice trial", default=False)
    attention_checks = models.IntegerField(
        default=0, validators=_between(0, 5), help_text="Trials that ask for a tap in a ring. Missing one excludes."
    )
    devices = models.JSONField(default=all_devices)

    target = models.CharField("stop showing an image", max_length=10, choices=Target, default=Target.FIXED)
    target_clicks = models.IntegerField(
        "clicks per image",
        default=215,
        validators=_between(1, 100_000),
        help_text="The target or, when stopping early, the maximum.",
    )
    min_clicks = models.IntegerField("fewest clicks when stopping early", default=15, validators=_between(1, 100_000))
    confidence = models.FloatField(
        default=0.98, validators=_between(0.6, 0.9999), help_text="That the first object really leads the second."
    )
    silence_minutes = models.FloatField(
        "minutes of silence before a place comes back", default=15, validators=_between(0.01, 10_000)
    )

    recruiter = models.CharField(max_length=10, choices=Recruiter, default=Recruiter.NONE)
    batches_per_person = models.IntegerField("times one person may take part", default=1, validators=_between(1, 1000))
    batches_per_network = models.IntegerField(
        "arrivals per day from one network address",
        default=100,
        validators=_between(1, 1_000_000),
        help_text="This keeps a script from using up the places. Raise it for a larger class on one Wi-Fi.",
    )
    completion_code = models.CharField("Prolific: code for completion", max_length=50, blank=True)
    no_consent_code = models.CharField("Prolific: code for no consent", max_length=50, blank=True)
    failed_code = models.CharField("Prolific: code for a failed attention check", max_length=50, blank=True)
    id_parameter = models.SlugField("another service: link parameter with the person's id", blank=True, db_index=False)
    completion_url = models.CharField(
        "SONA or another service: completion URL",
        max_length=1000,
        blank=True,
        validators=[RegexValidator(r"^https?://[^\s/]+(/\S*)?\Z", "Enter an address that starts with https://.")],
        help_text="{id}, or SONA's XXXX, stands for the person's id.",
    )

    object_set = models.ForeignKey(ObjectSet, models.SET_NULL, null=True, related_name="+")
    object_version = models.IntegerField(default=0)
    frames_per_scene = models.IntegerField(default=1, help_text="The fewest with which a batch can be filled.")
    visits = models.IntegerField(default=0)
    declined = models.IntegerField(default=0)
    withdrawn = models.IntegerField(default=0)

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("study", args=[self.pk])

    @property
    def participant_path(self) -> str:
        return reverse("take-part", args=[self.key])

    @property
    def stops_early(self) -> bool:
        return self.target == self.Target.CONFIDENCE
