"""WhatsApp's dialect, limits and message bodies."""

from collections.abc import Sequence

from deskhand.base.jsontext import JsonObject
from deskhand.channels.messaging.messenger import Button
from deskhand.channels.meta.outgoing import MAX_LABEL, Dialect
from deskhand.channels.rendering import Marks, utf16_units

_MARKS: Marks = {"bold": "*", "italic": "_", "strike": "~", "code": "`", "pre": "```"}


def _message(text: str, buttons: Sequence[Button]) -> JsonObject:
    if not buttons:
        return {"type": "text", "text": {"body": text, "preview_url": False}}
    replies = [
        {"type": "reply", "reply": {"id": button.value, "title": button.label[:MAX_LABEL]}}
        for button in buttons
    ]
    interactive = {"type": "button", "body": {"text": text}, "action": {"buttons": replies}}
    return {"type": "interactive", "interactive": interactive}


DIALECT = Dialect(_MARKS, utf16_units, limit=4096, limit_with_buttons=1024, message=_message)
