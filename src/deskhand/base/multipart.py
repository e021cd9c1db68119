"""Reads a multipart request, within limits."""

from collections.abc import AsyncGenerator, AsyncIterator
from contextlib import asynccontextmanager

from starlette.datastructures import FormData, UploadFile
from starlette.formparsers import MultiPartException, MultiPartParser
from starlette.requests import ClientDisconnect, Request

from deskhand.base.errors import Invalid, TooLarge

MEDIA_TYPE = "multipart/form-data"
_CUT_OFF = "The request body was cut off."


class _Parser(MultiPartParser):
    """Notes whether the form was whole. Starlette would pass on a file that is cut off."""

    is_whole = False

    def on_end(self) -> None:
        self.is_whole = True


def is_multipart(request: Request) -> bool:
    return request.headers.get("content-type", "").lower().startswith(MEDIA_TYPE)


@asynccontextmanager
async def open_form(
    request: Request, *, max_bytes: int, too_large: str, max_files: int
) -> AsyncIterator[FormData]:
    """Parse the body, and remove its temporary files afterwards."""
    refusal = TooLarge(too_large, field="file")
    if int(request.headers.get("content-length", 0)) > max_bytes:
        raise refusal
    parts = _limited_stream(request, max_bytes, refusal)
    parser = _Parser(request.headers, parts, max_files=max_files, max_part_size=max_bytes)
    try:
        form = await parser.parse()
    except (MultiPartException, ValueError) as error:
        raise Invalid(f"The form cannot be read. {error}") from None
    except ClientDisconnect:
        raise Invalid(_CUT_OFF) from None
    try:
        if not parser.is_whole:
            raise Invalid(_CUT_OFF)
        yield form
    finally:
        await form.close()


async def _limited_stream(
    request: Request, max_bytes: int, refusal: TooLarge
) -> AsyncGenerator[bytes, None]:
    received = 0
    async for chunk in request.stream():
        received += len(chunk)
        if received > max_bytes:
            raise refusal
        yield chunk


def text_fields(form: FormData) -> dict[str, str]:
    """Return all fields but `file`, which is the only one that may hold a file."""
    values = {name: value for name, value in form.items() if name != "file"}
    if any(isinstance(value, UploadFile) for value in values.values()):
        raise Invalid("Send the file under this name.", field="file")
    return {name: str(value) for name, value in values.items()}


def uploads(form: FormData) -> list[UploadFile]:
    """Return the files in the field `file`. A browser sends an empty one if none was chosen."""
    parts = form.getlist("file")
    if any(part for part in parts if isinstance(part, str)):
        raise Invalid("Send a file, not its name. With curl: -F file=@NAME.", field="file")
    return [part for part in parts if isinstance(part, UploadFile) and (part.filename or part.size)]
