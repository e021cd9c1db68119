"""Turns speech into text, through any server that has OpenAI's transcription route."""

import asyncio

import aiohttp

from deskhand.base.errors import UpstreamError
from deskhand.base.files import File
from deskhand.base.settings import Settings
from deskhand.llm.clients import new_session

_ROUTE = "/audio/transcriptions"
_TIMEOUT_SECONDS = 60
# Such servers tell the format by the file's name. Messengers record Ogg unless they say otherwise.
_FORMATS = {"mpeg": "mp3", "mp4": "m4a", "aac": "m4a", "wav": "wav", "x-wav": "wav", "webm": "webm"}


async def transcribe(settings: Settings, voice: File) -> str:
    """Return the words of a voice note, or an empty string if no transcriber is set."""
    if not settings.transcriber_url:
        return ""
    name = f"voice.{_FORMATS.get(voice.content_type.partition('/')[2], 'ogg')}"
    form = aiohttp.FormData({"model": settings.transcriber_model})
    form.add_field("file", voice.content, filename=name, content_type=voice.content_type)
    key = settings.transcriber_key
    headers = {"Authorization": f"Bearer {key.get_secret_value()}"} if key else {}
    url = settings.transcriber_url.removesuffix(_ROUTE) + _ROUTE
    try:
        async with (
            asyncio.timeout(_TIMEOUT_SECONDS),
            new_session() as session,
            session.post(url, data=form, headers=headers) as response,
        ):
            if not response.ok:
                raise UpstreamError(f"The transcriber answered with status {response.status}.")
            return str((await response.json(content_type=None))["text"]).strip()
    except (aiohttp.ClientError, TimeoutError, ValueError, KeyError, TypeError) as error:
        raise UpstreamError(f"The transcriber gave no text ({type(error).__name__}).") from None
