"""Reads the body of an incoming request, within a limit."""

from starlette.requests import ClientDisconnect, Request

from deskhand.base.errors import Invalid, TooLarge
from deskhand.base.jsontext import JsonObject, parse_json

MEGABYTE = 1024 * 1024


async def read_body(request: Request, limit: int = MEGABYTE) -> bytes:
    too_large = TooLarge(f"The request body is larger than {limit // MEGABYTE} MB.")
    if int(request.headers.get("content-length", 0)) > limit:
        raise too_large
    body = bytearray()
    try:
        async for chunk in request.stream():
            body += chunk
            if len(body) > limit:
                raise too_large
    except ClientDisconnect:
        raise Invalid("The request body was cut off.") from None
    return bytes(body)


async def read_json_object(request: Request) -> JsonObject:
    value = parse_json(await read_body(request))
    if not isinstance(value, dict):
        raise Invalid('The body must be a JSON object, such as {"name": "value"}.')
    return value
