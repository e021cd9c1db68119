"""The parameters that routes share: bodies, ids and paging.

A body stays plain JSON here, and the feature validates it. That way a PATCH is judged together with
what is stored, and the token is checked before a byte of the body is read.
"""

from typing import Annotated

from fastapi import Depends, Path, Query
from pydantic import BaseModel

from deskhand.base.jsontext import JsonObject
from deskhand.base.pagination import DEFAULT_PAGE_SIZE, MAX_PAGE_SIZE, PageRequest
from deskhand.base.request_body import read_json_object
from deskhand.base.validation import MAX_ID

Body = Annotated[JsonObject, Depends(read_json_object)]
PathId = Annotated[int, Path(ge=0, le=MAX_ID)]

NESTED_SCHEMAS: JsonObject = {}  # what the bodies refer to, for the OpenAPI document


async def _window(
    cursor: Annotated[
        int | None, Query(ge=0, le=MAX_ID, description="The `next` of the page before.")
    ] = None,
    limit: Annotated[int, Query(ge=1, le=MAX_PAGE_SIZE)] = DEFAULT_PAGE_SIZE,
) -> PageRequest:
    return PageRequest(cursor, limit)


Paging = Annotated[PageRequest, Depends(_window)]


def request_body(shape: type[BaseModel], *, partial: bool = False) -> JsonObject:
    """Return the `openapi_extra` that describes a route's body."""
    schema = shape.model_json_schema(ref_template="#/components/schemas/{model}Input")
    NESTED_SCHEMAS.update({f"{name}Input": part for name, part in schema.pop("$defs", {}).items()})
    if partial:
        schema.pop("required", None)
    return {"requestBody": {"required": True, "content": {"application/json": {"schema": schema}}}}
