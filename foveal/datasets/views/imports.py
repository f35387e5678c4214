from django.http import HttpResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_POST

from foveal.datasets.forms import UploadForm
from foveal.datasets.importing.service import confirm_import, discard_import, import_uploads
from foveal.datasets.models import Import
from foveal.platform.access import Request, enter, fetch
from foveal.platform.forms import submitted
from foveal.platform.pages import page


def upload(request: Request, slug: str) -> HttpResponse:
    project = enter(request, slug)
    form = UploadForm(**submitted(request), initial={"name": request.GET.get("name")})
    if form.is_valid():
        return redirect(
            import_uploads(project=project, name=form.cleaned_data["name"], files=form.cleaned_data["uploads"])
        )
    return page(request, "datasets/upload.html", form=form)


def import_page(request: Request, pk: int) -> HttpResponse:
    pending = fetch(request, Import, pk)
    counts = {noun: count for noun, count in (pending.summary or {}).items() if isinstance(count, int)}
    return page(request, "datasets/import.html", pending=pending, job=pending.job, counts=counts)


@require_POST
def confirm(request: Request, pk: int) -> HttpResponse:
    confirm_import(pending := fetch(request, Import, pk))
    return redirect(pending)


@require_POST
def discard(request: Request, pk: int) -> HttpResponse:
    discard_import(pending := fetch(request, Import, pk))
    return redirect("datasets", pending.project.slug)
