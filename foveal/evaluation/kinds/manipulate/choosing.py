"""Choosing one of an image's objects on a form."""

from typing import Any

from django import forms
from django.db.models import QuerySet

from foveal.datasets.models import Image, ImageObject


def objects_of(image: Image) -> QuerySet[ImageObject]:
    """In all sets, and largest first within each."""
    current = image.image_objects.filter(removed_in=None, area__gt=0)
    return current.select_related("object_set").order_by("object_set", "-area", "pk")


class ObjectField(forms.ModelChoiceField):  # type: ignore[type-arg]
    def __init__(self, image: Image, **options: Any) -> None:
        super().__init__(
            objects_of(image), error_messages={"invalid_choice": "This image has no such object."}, **options
        )
        self.image = image

    def label_from_instance(self, obj: Any) -> str:
        return f"{obj.label} ({obj.area / (self.image.width * self.image.height):.1%}, {obj.object_set.name})"
