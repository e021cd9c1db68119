"""Checks that a tool's file parameters can be sent: each as a part of a multipart form."""

from typing import TYPE_CHECKING

from deskhand.base.errors import Invalid
from deskhand.tools.arguments.files import as_file_schema, asks_for_file

if TYPE_CHECKING:
    from deskhand.tools.compiled import CompiledTool
    from deskhand.tools.definition import ToolDefinition


def check_file_parameters(tool: "ToolDefinition", compiled: "CompiledTool") -> None:
    """Raise Invalid for a file that would not reach the backend.

    Outside a multipart form, a JSON Schema's `file` is a format like any other.
    """
    if tool.mcp or (tool.parameters and tool.body_format != "multipart"):
        return
    others = {name: part for name, part in compiled.properties.items() if not as_file_schema(part)}
    if asks_for_file({**(tool.parameters or {}), "properties": others}):
        raise Invalid(
            "A file must be a parameter of its own or an item of one, and not part of an object.",
            field="parameters",
        )
    for name, part in compiled.properties.items():
        if name in compiled.files or asks_for_file(part):
            _check_file(name, tool, compiled)


def _check_file(name: str, tool: "ToolDefinition", compiled: "CompiledTool") -> None:
    if tool.http_method == "GET":
        raise Invalid(
            f"{name} is a file, and a GET request has no body to carry it.", field="http_method"
        )
    if tool.body_format != "multipart":
        raise Invalid(
            f"{name} is a file. Choose a multipart form as the format of the body.",
            field="body_format",
        )
    if name in tool.bound or tool.trigger != "model":
        raise Invalid(
            f"{name} is a file, which only the model can pick from the conversation.",
            field=f"bound.{name}" if name in tool.bound else "trigger",
        )
    if name in compiled.url.variables:
        raise Invalid(f"{name} is a file, and cannot stand in the URL.", field="endpoint_url")
    place, is_automatic = (
        compiled.places.get(name),
        tool.send_arguments and tool.http_method != "DELETE",
    )
    if not (place.location == "body" and not place.whole if place else is_automatic):
        raise Invalid(
            f"{name} is a file, and must be sent as a field of the body.", field=f"placement.{name}"
        )
