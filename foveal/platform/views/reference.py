"""The API's reference page, drawn from its OpenAPI schema."""

from collections import defaultdict
from functools import cache
from typing import Any, NamedTuple

from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse
from django.template.loader import render_to_string
from drf_spectacular.generators import SchemaGenerator
from drf_spectacular.utils import extend_schema
from drf_spectacular.views import SpectacularAPIView
from rest_framework.request import Request
from rest_framework.response import Response

from foveal.platform.pages import page, shareable_url

Node = dict[str, Any]
RULES = {"minimum": "from", "maximum": "up to", "maxLength": "characters at most:", "default": "default:"}


class Field(NamedTuple):
    name: str
    type: str
    is_required: bool
    notes: str


@cache
def schema() -> Node:
    return SchemaGenerator().get_schema(public=True)  # type: ignore[no-any-return, no-untyped-call]


class SchemaFile(SpectacularAPIView):
    @extend_schema(exclude=True)
    def get(self, request: Request, *arguments: Any, **options: Any) -> Response:
        return Response(schema())


@login_not_required
def reference(request: HttpRequest) -> HttpResponse:
    return page(request, "platform/reference.html", routes=_routes(), example=shareable_url(request, "/api/datasets"))


@cache
def _routes() -> str:
    sections = defaultdict(list)
    for path, operations in schema()["paths"].items():
        for method, operation in operations.items():
            success = next(answer for status, answer in operation["responses"].items() if status < "300")
            parameters = operation.get("parameters", ())
            tables = {
                "Query": [_field(each["name"], each["schema"] | each) for each in parameters if each["in"] == "query"],
                "Body": _fields(operation.get("requestBody", {})),
                "Answer": _fields(success),
            }
            sections[operation["tags"][0]].append((method, path, operation.get("description", ""), tables.items()))
    return render_to_string("platform/routes.html", {"sections": sorted(sections.items())})


def _fields(message: Node) -> list[Field]:
    return [field for content in list(message.get("content", {}).values())[:1] for field in _walk(content["schema"])]


def _walk(node: Node, prefix: str = "") -> list[Field]:
    node, fields = _resolved(node), []
    if node.get("type") == "array":
        return _walk(node["items"], prefix.removesuffix(".") + "[].")
    for name, child in node.get("properties", {}).items():
        fields.append(_field(prefix + name, _resolved(child) | {"required": name in node.get("required", ())}))
        fields += _walk(child, f"{prefix}{name}.")
    return fields


def _field(name: str, node: Node) -> Field:
    notes = [f"One of {', '.join(map(str, node['enum']))}." if "enum" in node else node.get("description", "")]
    # Django gives every integer its column's range, which tells a reader nothing.
    rules = [
        f"{words} {node[key]}" for key, words in RULES.items() if key in node and len(str(node[key])) in range(1, 10)
    ]
    kind = node.get("format", node.get("type", "any")) + " or null" * node.get("nullable", False)
    return Field(name, kind, node.get("required") is True, " ".join([*notes, *[f"({', '.join(rules)})"] * bool(rules)]))


def _resolved(node: Node) -> Node:
    if "$ref" in node:
        return _resolved(schema()["components"]["schemas"][node["$ref"].rpartition("/")[2]])
    return _resolved(node["allOf"][0]) | node if "allOf" in node else node
