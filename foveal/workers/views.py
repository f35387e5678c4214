from django.http import HttpResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_POST
from django_htmx.http import HttpResponseClientRefresh

from foveal.platform.access import Request, enter, fetch
from foveal.platform.pages import page, paginate
from foveal.workers.jobs import cancel_job, retry_job
from foveal.workers.models import Job
from foveal.workers.stages import JOB_KINDS
from foveal.workers.status import status


def job_list(request: Request, slug: str) -> HttpResponse:
    return page(request, "workers/jobs.html", jobs=paginate(request, enter(request, slug).jobs.order_by("-pk")))


def worker_status(request: Request, slug: str) -> HttpResponse:
    enter(request, slug)
    return page(request, "workers/status.html", **status())


def job_page(request: Request, pk: int) -> HttpResponse:
    return _to_subject(fetch(request, Job, pk))


def job_progress(request: Request, pk: int) -> HttpResponse:
    job = fetch(request, Job, pk)
    return page(request, "workers/progress.html", job=job) if job.is_running else HttpResponseClientRefresh()


@require_POST
def cancel(request: Request, pk: int) -> HttpResponse:
    cancel_job(job := fetch(request, Job, pk))
    return _to_subject(job)


@require_POST
def retry(request: Request, pk: int) -> HttpResponse:
    retry_job(job := fetch(request, Job, pk))
    return _to_subject(job)


def _to_subject(job: Job) -> HttpResponse:
    return redirect(JOB_KINDS[job.kind].page, job.subject_id)
