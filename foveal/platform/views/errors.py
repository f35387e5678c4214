"""Errors that arise outside any view. The API answers them in JSON, as it does all others."""

from django.http import HttpRequest, HttpResponse, JsonResponse
from django.views import defaults


def not_found(request: HttpRequest, exception: Exception) -> HttpResponse:
    if request.path_info.startswith("/api/"):
        return JsonResponse({"detail": "There is no such route. /api/ lists them; none ends in a slash."}, status=404)
    return defaults.page_not_found(request, exception)


def bad_request(request: HttpRequest, exception: Exception) -> HttpResponse:
    if request.path_info.startswith("/api/"):
        return JsonResponse({"detail": "The request is malformed, too large or for another host."}, status=400)
    return defaults.bad_request(request, exception)
