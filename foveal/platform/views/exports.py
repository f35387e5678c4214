from django.http import StreamingHttpResponse

from foveal.platform.access import Request, fetch
from foveal.platform.exports import export_response
from foveal.platform.models import ProjectOwned


def download(request: Request, model: type[ProjectOwned], pk: int, name: str, extension: str) -> StreamingHttpResponse:
    return export_response(fetch(request, model, pk), name, extension)
