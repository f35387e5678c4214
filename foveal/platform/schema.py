"""The API's OpenAPI schema."""

from typing import Any

from drf_spectacular.openapi import AutoSchema

ERROR = {
    "type": "object",
    "description": "`detail` is a sentence. Where fields were refused, each has a list of reasons under its name.",
    "additionalProperties": True,
}
ERRORS = {
    "400": "The request cannot be carried out.",
    "401": "The token is missing, unknown or revoked.",
    "403": "Your role does not allow this.",
    "404": "It does not exist, or is not yours to see.",
}
BODY_ERRORS = {"413": "The body is too large.", "415": "The body's type is not supported."}


class Schema(AutoSchema):
    def get_operation(self, *arguments: Any, **options: Any) -> dict[str, Any] | None:
        operation = super().get_operation(*arguments, **options)
        if operation:
            errors = ERRORS | (BODY_ERRORS if "requestBody" in operation else {}) | getattr(self.view, "errors", {})
            for status, description in errors.items():
                response = {"description": description, "content": {"application/json": {"schema": ERROR}}}
                operation["responses"].setdefault(status, response)
        return operation
