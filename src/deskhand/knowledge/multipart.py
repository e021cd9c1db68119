"""Reads a document's fields and file from a multipart request."""

import re
from pathlib import PureWindowsPath

from starlette.datastructures import FormData, UploadFile
from starlette.requests import Request

from deskhand.base.errors import TooLarge
from deskhand.base.jsontext import JsonObject
from deskhand.base.multipart import open_form, text_fields, uploads
from deskhand.base.request_body import MEGABYTE
from deskhand.knowledge.definition import Upload
from deskhand.knowledge.readers import MAX_FILE_BYTES

_MAX_BODY = MAX_FILE_BYTES + MEGABYTE  # with room for the other fields
_TOO_LARGE = f"The file is larger than {MAX_FILE_BYTES // MEGABYTE} MB. Split it into several."


async def read_form(request: Request) -> tuple[JsonObject, Upload | None]:
    async with open_form(request, max_bytes=_MAX_BODY, too_large=_TOO_LARGE, max_files=1) as form:
        values, parts = _fields(form), uploads(form)
        return values, await _upload(parts[0]) if parts else None


def _fields(form: FormData) -> JsonObject:
    values: JsonObject = text_fields(form)
    if "assistant_ids" in values:
        # Repeated, or as `1,2`, or as `[1, 2]`.
        written = " ".join(map(str, form.getlist("assistant_ids"))).strip()
        values["assistant_ids"] = re.findall(r"[^\s,\[\]]+", written) if written else None
    return values


async def _upload(part: UploadFile) -> Upload:
    if (part.size or 0) > MAX_FILE_BYTES:
        raise TooLarge(_TOO_LARGE, field="file")
    name = "".join(filter(str.isprintable, PureWindowsPath(part.filename or "").name))
    return Upload(name[-255:] or "file", await part.read(), part.content_type)
