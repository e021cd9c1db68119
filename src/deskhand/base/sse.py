"""Server-sent events."""

from collections.abc import AsyncIterator

from starlette.responses import StreamingResponse

MEDIA_TYPE = "text/event-stream"
HEARTBEAT = ":\n\n"
# JSON leaves these as they are, and some clients split lines at them.
_LINE_BREAKS = {ord(character): f"\\u{ord(character):04x}" for character in "\x85\u2028\u2029"}


def event(name: str, json: str, id: int | None = None) -> str:
    position = "" if id is None else f"id: {id}\n"
    return f"event: {name}\n{position}data: {json.translate(_LINE_BREAKS)}\n\n"


def respond(events: AsyncIterator[str]) -> StreamingResponse:
    unbuffered = {"Cache-Control": "no-store", "X-Accel-Buffering": "no"}
    return StreamingResponse(events, headers=unbuffered, media_type=MEDIA_TYPE)
