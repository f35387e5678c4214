from django.http import HttpRequest, HttpResponse
from django.urls import get_resolver

from foveal.platform.middleware import Middleware


class ParticipantMiddleware(Middleware):
    """Serves participants at once. They have no account, session or cookie, so the rest of the stack is only cost."""

    def __call__(self, request: HttpRequest) -> HttpResponse:
        if not request.path_info.startswith("/s/"):
            return self.get_response(request)
        request.get_host()  # Refuses a host that is not allowed, as CommonMiddleware would.
        match = get_resolver("foveal.annotations.clicks.participant_urls").resolve(request.path_info)
        response: HttpResponse = match.func(request, **match.kwargs)
        return response
