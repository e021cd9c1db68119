"""What the adapters share in sending files: a message's parts, and loading and encoding a file."""

import io
from collections.abc import Callable, Mapping
from dataclasses import replace

import aiohttp

from deskhand.base.errors import NotFound, UpstreamError
from deskhand.base.file_types import safe_name
from deskhand.base.files import File, load_file, token_in
from deskhand.channels.interface import Outgoing, OutgoingPart
from deskhand.conversations.entries import Attachment
from deskhand.services import Services

MAX_CAPTION = 1024  # UTF-16 units, on Telegram and WhatsApp alike
UPLOAD_SECONDS = 120


def with_files(
    texts: list[OutgoingPart],
    outgoing: Outgoing,
    can_be_caption: Callable[[str, Attachment], bool],
) -> list[OutgoingPart]:
    """Add a part for each file. A plain text becomes the first one's caption, if it can."""
    files = [OutgoingPart("file", {}, file=each) for each in outgoing.files]
    if outgoing.buttons:
        return files + texts  # some platforms remove buttons as soon as another message follows
    is_short_and_plain = len(texts) == 1 and not outgoing.is_markdown
    if files and is_short_and_plain and can_be_caption(texts[0].text, outgoing.files[0]):
        return [replace(files[0], caption=texts[0]), *files[1:]]
    return texts + files


async def load_attachment(app: Services, attachment: Attachment) -> File:
    """Load a message's file under a name that can stand in a header."""
    try:
        file = await app.db.read(load_file, token_in(attachment.url) or "")
    except NotFound:
        raise UpstreamError("The file has been deleted.", permanent=True) from None
    return replace(file, name=safe_name(file.name or "") or "file")


async def encode_form(fields: Mapping[str, str], field: str, file: File) -> tuple[str, bytes]:
    """Return the content type and the body of a form with one file."""
    form = aiohttp.FormData(quote_fields=False)  # or the customer would see "My%20bill.pdf"
    for name, value in fields.items():
        form.add_field(name, value)
    content = io.BytesIO(file.content)
    form.add_field(field, content, filename=file.name, content_type=file.content_type)
    body = form()
    return body.content_type, await body.as_bytes()
