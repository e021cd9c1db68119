"""Renders a reply as Telegram's requests. Formatting is sent as entities, so needs no escapes."""

from deskhand.base.jsontext import JsonObject
from deskhand.channels.interface import Outgoing, OutgoingPart
from deskhand.channels.rendering import Span, StyledText, parse_markdown, split, utf16_units

_TEXT_LIMIT = 4096
_ENTITY_TYPES = {"strike": "strikethrough", "link": "text_link"}


def render(outgoing: Outgoing) -> list[OutgoingPart]:
    whole = parse_markdown(outgoing.text) if outgoing.is_markdown else StyledText(outgoing.text)
    messages = _messages(whole)
    if outgoing.buttons:
        row = [{"text": each.label, "callback_data": each.value} for each in outgoing.buttons]
        messages[-1]["reply_markup"] = {"inline_keyboard": [row]}
    texts = [OutgoingPart("text", message, message["text"]) for message in messages]
    return texts + [OutgoingPart("image", {"path": image.url}) for image in outgoing.images]


def without_formatting(message: JsonObject) -> list[JsonObject]:
    """Return a message as plain ones, with the addresses of its links after the text."""
    addresses = [entity["url"] for entity in message["entities"] if "url" in entity]
    messages = _messages(StyledText("\n".join([message["text"], *addresses])))
    if "reply_markup" in message:
        messages[-1]["reply_markup"] = message["reply_markup"]
    return messages


def _messages(whole: StyledText) -> list[JsonObject]:
    return [
        {
            "text": piece.text,
            "entities": [_entity(piece.text, span) for span in piece.spans],
            # For a preview Telegram would open the link, which may be good for one visit only.
            "link_preview_options": {"is_disabled": True},
        }
        for piece in split(whole, _TEXT_LIMIT, utf16_units)
    ]


def _entity(text: str, span: Span) -> JsonObject:
    return {
        "type": _ENTITY_TYPES.get(span.style, span.style),
        "offset": utf16_units(text[: span.start]),
        "length": utf16_units(text[span.start : span.end]),
        **({"url": span.url} if span.url else {}),
    }
