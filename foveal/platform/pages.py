"""What all pages share."""

from typing import Any, TypeVar

from django.conf import settings
from django.core.paginator import Page, Paginator
from django.db.models import Model, QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

Row = TypeVar("Row", bound=Model)


def page(request: HttpRequest, template: str, /, **context: Any) -> HttpResponse:
    return render(request, template, context)


def paginate(request: HttpRequest, rows: QuerySet[Row], size: int = 48) -> "Page[Row]":
    return Paginator(rows, size).get_page(request.GET.get("page"))


def shareable_url(request: HttpRequest, path: str) -> str:
    """A link that works for other people, even if this user browses on localhost."""
    return f"{settings.PUBLIC_URL}{path}" if settings.PUBLIC_URL else request.build_absolute_uri(path)
