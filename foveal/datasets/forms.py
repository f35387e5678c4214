from typing import Any

from django import forms

from foveal.datasets.models import Dataset
from foveal.datasets.reading.clicks import SPACE_HELP
from foveal.datasets.selection import TRAITS
from foveal.platform.errors import FovealError


class FilesInput(forms.FileInput):
    allow_multiple_selected = True


class FilesField(forms.FileField):
    widget = FilesInput

    def clean(self, data: Any, initial: Any = None) -> list[Any]:
        clean_one = super().clean
        return [clean_one(file, initial) for file in data or []]


class UploadForm(forms.Form):
    name = forms.CharField(label="Dataset", max_length=100, help_text="A new name, or an existing one to add to it.")
    uploads = FilesField(
        label="Files",
        required=False,
        allow_empty_file=True,
        help_text="Images, a ZIP, or files of clicks, ranks, captions or COCO objects.",
    )
    folder = FilesField(
        label="Or a whole folder", required=False, allow_empty_file=True, widget=FilesInput({"webkitdirectory": True})
    )
    folder_paths = forms.JSONField(required=False, widget=forms.HiddenInput)
    space = forms.CharField(label="Coordinate space", required=False, max_length=50, help_text=SPACE_HELP)

    def clean_folder_paths(self) -> list[str]:
        paths = self.cleaned_data["folder_paths"] or []
        if not isinstance(paths, list) or not all(isinstance(path, str) for path in paths):
            raise forms.ValidationError("The folder's paths must be a list of names.")
        return paths

    def import_arguments(self) -> dict[str, Any]:
        uploads, folder = self.cleaned_data["uploads"], self.cleaned_data["folder"]
        if not uploads and not folder:
            raise FovealError("Choose some files, or a folder.")
        paths = [file.name for file in uploads] + (self.cleaned_data["folder_paths"] or [file.name for file in folder])
        options = {"space": self.cleaned_data["space"]}
        return {"name": self.cleaned_data["name"], "files": uploads + folder, "paths": paths, "options": options}


class SubsetForm(forms.Form):
    name = forms.CharField(max_length=100)
    folder = forms.CharField(required=False, help_text="Images in this folder or below it.")
    split = forms.CharField(required=False, help_text="Such as “train”, or “Part 2” in COTS.")
    label = forms.CharField(required=False, help_text="Images with an object that has this label.")
    has = forms.MultipleChoiceField(
        label="Images that have",
        required=False,
        choices=lambda: [(name, trait.noun) for name, trait in TRAITS.items()],
        widget=forms.CheckboxSelectMultiple,
    )
    sample = forms.IntegerField(required=False, min_value=1, help_text="Keep this many of them, drawn at random.")
    seed = forms.IntegerField(required=False, min_value=0, help_text="The same seed draws the same sample.")


class DatasetForm(forms.ModelForm):  # type: ignore[type-arg]
    class Meta:
        model = Dataset
        fields = ["name", "description", "click_sigma"]
        widgets = {"description": forms.Textarea({"rows": 3})}

    def clean_name(self) -> str:
        name: str = self.cleaned_data["name"]
        if self.instance.project.datasets.filter(name=name).exclude(pk=self.instance.pk).exists():
            raise forms.ValidationError("Another dataset has this name.")
        return name
