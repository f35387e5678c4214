from collections.abc import Callable

from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import redirect, render
from django.utils.http import url_has_allowed_host_and_scheme
from rest_framework.exceptions import AuthenticationFailed

from foveal.platform.authentication import BearerAuthentication
from foveal.platform.errors import FovealError

CONTENT_POLICY = "default-src 'self'; style-src 'self' 'unsafe-inline'; img-src 'self' data: blob:"


class Middleware:
    def __init__(self, get_response: Callable[[HttpRequest], HttpResponse]) -> None:
        self.get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponse:
        return self.get_response(request)


class ContentPolicyMiddleware(Middleware):
    def __call__(self, request: HttpRequest) -> HttpResponse:
        response = self.get_response(request)
        response["Content-Security-Policy"] = CONTENT_POLICY
        return response


class TokenMiddleware(Middleware):
    """Lets a script read, with its API token, any picture or download that a page links to."""

    def __call__(self, request: HttpRequest) -> HttpResponse:
        if request.method in ("GET", "HEAD") and not request.path_info.startswith("/api/"):
            try:
                if found := BearerAuthentication().authenticate(request):  # type: ignore[arg-type]
                    request.user = found[0]
            except AuthenticationFailed as error:
                return JsonResponse({"detail": error.detail}, status=401, headers={"WWW-Authenticate": "Bearer"})
        return self.get_response(request)


class ErrorMessageMiddleware(Middleware):
    """Shows a FovealError on the page whose button caused it, or else on a page of its own."""

    def __call__(self, request: HttpRequest) -> HttpResponse:
        # PostgreSQL cannot compare text with one. Forms and serializers refuse it by themselves.
        if "%00" in request.get_full_path():
            return JsonResponse({"detail": "An address cannot hold a null character."}, status=400)
        return self.get_response(request)

    def process_view(self, request: HttpRequest, view: object, positional: object, named: dict[str, object]) -> None:
        if any(isinstance(value, int) and value >= 2**63 for value in named.values()):
            raise Http404  # SQLite cannot even be asked for such an id.

    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        if not isinstance(error, FovealError):
            return None
        previous = request.headers.get("Referer", "")
        if request.method == "POST" and url_has_allowed_host_and_scheme(previous, request.get_host()):
            messages.error(request, str(error))
            return redirect(previous)
        return render(request, "400.html", {"error": error}, status=400)
