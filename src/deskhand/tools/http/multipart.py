"""Writes a multipart/form-data body, and shows one without the content of its files."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, field

_SHOWN_BOUNDARY = b"--boundary"


@dataclass(frozen=True)
class Part:
    name: str
    content: bytes = field(repr=False)
    content_type: str | None = None
    filename: str | None = None


def encode_parts(parts: Sequence[Part], secrets: Sequence[Part] = ()) -> bytes:
    """Return the body. Equal parts give equal bytes, so that a repeated write is the same request.

    The boundary is a digest of the parts, which none of them can hold. Traces show it in a header,
    so the secrets do not go into it.
    """
    import httpx2  # slow to load, and seldom needed

    digest = hashlib.sha256()
    for part in parts:
        digest.update(f"{part.name} {part.filename} ".encode() + part.content)
    boundary = digest.hexdigest()[:40]
    fields = [(e.name, (e.filename, e.content, e.content_type)) for e in (*secrets, *parts)]
    if not fields:
        return f"--{boundary}--\r\n".encode()
    headers = {"Content-Type": f"multipart/form-data; boundary={boundary}"}
    return httpx2.Request("POST", "/", headers=headers, files=fields).read()


def content_type_of(body: bytes) -> str:
    return f"multipart/form-data; boundary={_delimiter(body)[2:].decode()}"


def without_file_contents(body: bytes) -> str:
    """Return a body as text, with each file's size in place of its bytes."""
    shown = []
    for part in body.split(_delimiter(body)):
        head, gap, content = part.partition(b"\r\n\r\n")
        if b'; filename="' in head:
            content = f"[{len(content) - 2:,} bytes]\r\n".encode()
        shown.append(head + gap + content)
    return _SHOWN_BOUNDARY.join(shown).decode()


def _delimiter(body: bytes) -> bytes:
    return body[: body.index(b"\r\n")].removesuffix(b"--")
