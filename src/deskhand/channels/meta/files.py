"""Makes a stored file fit one of Meta's platforms, or says why the platform cannot carry it."""

import asyncio
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Literal

from anyascii import anyascii

from deskhand.base.errors import UpstreamError
from deskhand.base.file_types import safe_name
from deskhand.base.files import File
from deskhand.channels.meta.images import is_convertible, to_jpeg_or_png

MediaKind = Literal["image", "audio", "video", "file"]


@dataclass(frozen=True)
class FileRules:
    """What a platform takes, besides still images, which are converted where they need it."""

    kinds: Mapping[str, MediaKind]  # by media type
    max_image_bytes: int
    only_rgb: bool = False  # images must be 8-bit RGB or RGBA
    refusal: str | None = None  # for any other type. Without one, that goes as a plain file.

    async def fit(self, file: File) -> tuple[MediaKind, File]:
        """Return the file as the platform takes it, and what it is sent as."""
        if await asyncio.to_thread(is_convertible, file):
            limits = self.max_image_bytes, self.only_rgb
            return "image", await asyncio.to_thread(to_jpeg_or_png, file, *limits)
        kind = self.kinds.get(file.content_type)
        if kind and (kind != "image" or len(file.content) <= self.max_image_bytes):
            return kind, file
        if self.refusal:
            raise UpstreamError(self.refusal, permanent=True)
        return "file", file


def with_ascii_name(file: File) -> File:
    """Spell the name in ASCII, since Meta supports no other for an upload."""
    return replace(file, name=safe_name(anyascii(file.name or "").replace("/", "-")) or "file")
