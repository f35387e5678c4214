"""Limits on what a request may bring. docs/backups.md lists them, with those on images and ZIPs."""

import io
from collections.abc import Mapping
from typing import IO, Any

from django.conf import settings
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import render
from rest_framework import parsers
from rest_framework.exceptions import ParseError

from foveal.platform.middleware import Middleware
from foveal.platform.nesting import TOO_DEEP, is_too_deep


class JSONParser(parsers.JSONParser):
    def parse(
        self, stream: IO[Any], media_type: str | None = None, parser_context: Mapping[str, Any] | None = None
    ) -> Any:
        if is_too_deep(content := stream.read()):
            raise ParseError(f"The JSON {TOO_DEEP}.")
        return super().parse(io.BytesIO(content), media_type)  # Without the context, it is read as UTF-8.


class UploadLimitMiddleware(Middleware):
    """Refuses a request by its stated length, before any of it is read. Django reads no more than is stated."""

    def __call__(self, request: HttpRequest) -> HttpResponse:
        length = request.headers.get("Content-Length", "")
        if not (length.isdecimal() and (refusal := _refusal(request, int(length)))):
            return self.get_response(request)
        if _is_api(request):
            return JsonResponse({"detail": refusal}, status=413)
        return render(request, "400.html", {"error": refusal}, status=413)


def _refusal(request: HttpRequest, length: int) -> str:
    if length <= settings.DATA_UPLOAD_MAX_MEMORY_SIZE:
        return ""
    if request.content_type != "multipart/form-data":
        return f"The request is larger than the limit of {settings.DATA_UPLOAD_MAX_MEMORY_SIZE / 2**20:g} MB."
    # A page's form is read for its CSRF token before the sign-in is checked. The API checks first.
    if not (_is_api(request) or request.user.is_authenticated):
        return "Sign in, and then upload the files again."
    if length > settings.MAX_UPLOAD_GB * 2**30:
        return f"The upload is larger than the limit of {settings.MAX_UPLOAD_GB:g} GB. Split it, or use foveal import."
    return ""


def _is_api(request: HttpRequest) -> bool:
    return request.path_info.startswith("/api/")
