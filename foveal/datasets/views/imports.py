from django.conf import settings
from django.http import Http404, HttpResponse
from django.http.response import HttpResponseBase
from django.shortcuts import redirect
from django.views.decorators.http import require_POST

from foveal.datasets.files import content_name
from foveal.datasets.forms import UploadForm
from foveal.datasets.importing.service import confirm_import, discard_import, import_uploads
from foveal.datasets.models import Import
from foveal.platform.access import Request, enter, fetch
from foveal.platform.forms import errors_shown_on, submitted
from foveal.platform.pages import page
from foveal.platform.storage import unchanging_file_response


def upload(request: Request, slug: str) -> HttpResponse:
    project = enter(request, slug)
    form = UploadForm(**submitted(request), initial={"name": request.GET.get("name")})
    if form.is_valid():
        with errors_shown_on(form):
            return redirect(import_uploads(project=project, **form.import_arguments()))
    limits = {"most_files": settings.DATA_UPLOAD_MAX_NUMBER_FILES, "most_gb": f"{settings.MAX_UPLOAD_GB:g}"}
    return page(request, "datasets/upload.html", form=form, **limits)


def import_page(request: Request, pk: int) -> HttpResponse:
    pending = fetch(request, Import, pk)
    counts = {noun: count for noun, count in (pending.summary or {}).items() if isinstance(count, int) and count}
    return page(request, "datasets/import.html", pending=pending, job=pending.job, counts=counts)


def example(request: Request, pk: int, index: int) -> HttpResponseBase:
    pending = fetch(request, Import, pk)
    try:
        name = content_name(pending.project_id, pending.examples[index]["file_hash"], "thumbnail")
        return unchanging_file_response(name, "image/jpeg")
    except (IndexError, FileNotFoundError) as error:
        raise Http404 from error


@require_POST
def confirm(request: Request, pk: int) -> HttpResponse:
    confirm_import(pending := fetch(request, Import, pk))
    return redirect(pending)


@require_POST
def discard(request: Request, pk: int) -> HttpResponse:
    discard_import(pending := fetch(request, Import, pk))
    return redirect("datasets", pending.project.slug)
