"""Reads a document's fields and file from a multipart request."""

import re
from collections.abc import AsyncGenerator
from pathlib import PureWindowsPath

from starlette.datastructures import FormData, UploadFile
from starlette.formparsers import MultiPartException, MultiPartParser
from starlette.requests import ClientDisconnect, Request

from deskhand.base.errors import Invalid, TooLarge
from deskhand.base.jsontext import JsonObject
from deskhand.base.request_body import MEGABYTE
from deskhand.knowledge.definition import Upload
from deskhand.knowledge.readers import MAX_FILE_BYTES

_MAX_BODY = MAX_FILE_BYTES + MEGABYTE  # with room for the other fields
_TOO_LARGE = f"The file is larger than {MAX_FILE_BYTES // MEGABYTE} MB. Split it into several."


async def read_form(request: Request) -> tuple[JsonObject, Upload | None]:
    if int(request.headers.get("content-length", 0)) > _MAX_BODY:
        raise TooLarge(_TOO_LARGE, field="file")
    try:
        parts = _limited_stream(request)
        form = await MultiPartParser(
            request.headers, parts, max_files=1, max_part_size=_MAX_BODY
        ).parse()
    except (MultiPartException, ValueError) as error:
        raise Invalid(f"The form cannot be read. {error}") from None
    except ClientDisconnect:
        raise Invalid("The request body was cut off.") from None
    try:
        return _fields(form), await _upload(form.get("file"))
    finally:
        await form.close()


async def _limited_stream(request: Request) -> AsyncGenerator[bytes, None]:
    received = 0
    async for chunk in request.stream():
        received += len(chunk)
        if received > _MAX_BODY:
            raise TooLarge(_TOO_LARGE, field="file")
        yield chunk


def _fields(form: FormData) -> JsonObject:
    values: JsonObject = {name: value for name, value in form.items() if name != "file"}
    if any(isinstance(value, UploadFile) for value in values.values()):
        raise Invalid("Send the file under this name.", field="file")
    if "assistant_ids" in values:
        # Repeated, or as `1,2`, or as `[1, 2]`.
        written = " ".join(map(str, form.getlist("assistant_ids"))).strip()
        values["assistant_ids"] = re.findall(r"[^\s,\[\]]+", written) if written else None
    return values


async def _upload(part: UploadFile | str | None) -> Upload | None:
    if not isinstance(part, UploadFile):
        if part:
            raise Invalid("Send a file, not its name. With curl: -F file=@NAME.", field="file")
        return None
    if not part.filename and not part.size:  # a browser's form on which none was chosen
        return None
    if (part.size or 0) > MAX_FILE_BYTES:
        raise TooLarge(_TOO_LARGE, field="file")
    name = "".join(filter(str.isprintable, PureWindowsPath(part.filename or "").name))
    return Upload(name[-255:] or "file", await part.read(), part.content_type)
