"""The files that WhatsApp takes."""

from dataclasses import replace

from deskhand.base.errors import UpstreamError
from deskhand.base.files import File
from deskhand.channels.meta.files import FileRules
from deskhand.channels.outgoing_files import MAX_CAPTION
from deskhand.channels.rendering import utf16_units
from deskhand.conversations.entries import Attachment

_OFFICE = "application/vnd.openxmlformats-officedocument"
_RULES = FileRules(
    {
        "text/plain": "file",
        "application/pdf": "file",
        "application/msword": "file",
        "application/vnd.ms-excel": "file",
        "application/vnd.ms-powerpoint": "file",
        f"{_OFFICE}.wordprocessingml.document": "file",
        f"{_OFFICE}.spreadsheetml.sheet": "file",
        f"{_OFFICE}.presentationml.presentation": "file",
        "audio/aac": "audio",
        "audio/amr": "audio",
        "audio/mp4": "audio",
        "audio/mpeg": "audio",
        "audio/ogg": "audio",
        "video/3gpp": "video",
        "video/mp4": "video",
    },
    max_image_bytes=5_000_000,
    only_rgb=True,
    refusal="WhatsApp carries only still images, PDF, Word, Excel, PowerPoint and text files, "
    "video as MP4 or 3GP, and audio as MP3, M4A, AAC, AMR or Opus.",
)
_MAX_RECORDING_BYTES = 16_000_000


def can_be_caption(text: str, file: Attachment) -> bool:
    """Audio takes no caption. A video's would be lost if Meta refused its codec afterwards."""
    is_recording = file.content_type.startswith(("audio/", "video/"))
    return utf16_units(text) <= MAX_CAPTION and not is_recording


async def fit(file: File) -> tuple[str, File]:
    """Return the type of message that carries a file, and the file as WhatsApp takes it."""
    if file.content_type.startswith("text/"):  # such as CSV, which keeps its name
        file = replace(file, content_type="text/plain")
    elif file.content_type == "audio/ogg" and b"OpusHead" not in file.content[:512]:
        file = replace(file, content_type="audio/vorbis")
    kind, file = await _RULES.fit(file)
    if kind in ("audio", "video") and len(file.content) > _MAX_RECORDING_BYTES:
        raise UpstreamError("WhatsApp carries audio and video only up to 16 MB.", permanent=True)
    return "document" if kind == "file" else kind, file
