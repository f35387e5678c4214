"""What all forms share."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django.forms import BaseForm
from django.forms.renderers import TemplatesSetting
from django.http import HttpRequest

from foveal.platform.errors import FovealError


class Renderer(TemplatesSetting):
    form_template_name = "forms/form.html"
    field_template_name = "forms/field.html"


def submitted(request: HttpRequest) -> dict[str, Any]:
    """Arguments that bind a form on POST and leave it blank otherwise."""
    return {"data": request.POST, "files": request.FILES} if request.method == "POST" else {}


@contextmanager
def errors_shown_on(form: BaseForm) -> Iterator[None]:
    try:
        yield
    except FovealError as error:
        form.add_error(None, str(error))


def cleaned(form: BaseForm) -> dict[str, Any]:
    """A form's values for the API and the command line, which report errors as one line."""
    if form.is_valid():
        return form.cleaned_data
    lines = (f"{name}: {text}".removeprefix("__all__: ") for name, texts in form.errors.items() for text in texts)
    raise FovealError(" ".join(lines))
