"""Renders our messages for Chatwoot, which reads each text as Liquid and then as Markdown."""

import re

from deskhand.base.jsontext import JsonObject
from deskhand.channels.chatwoot.markdown import from_markdown, from_plain
from deskhand.channels.interface import Outgoing, OutgoingPart
from deskhand.channels.rendering import JOINER, StyledText, split
from deskhand.conversations.entries import Note, OwnerChange

_LIMIT = 75_000  # half of Chatwoot's, which leaves room for a joiner after each character
_PIECE = 15_000  # of a text that is too long, which fits however much is escaped
# Chatwoot puts {% raw %} around backticks, so only a tag can break out of them.
_LIQUID = re.compile(r"(`.*?`)|\{(?=[{%`])", re.DOTALL)


def render(outgoing: Outgoing) -> list[OutgoingPart]:
    payloads = _payloads(outgoing.text, outgoing.is_markdown)
    if outgoing.buttons and payloads:
        items = [{"title": each.label, "value": each.value} for each in outgoing.buttons]
        payloads[-1] |= {"content_type": "input_select", "content_attributes": {"items": items}}
    images = [OutgoingPart("image", {"path": image.url}) for image in outgoing.images]
    return [OutgoingPart("messages", each, each["content"]) for each in payloads] + images


def render_for_staff(change: Note | OwnerChange) -> list[OutgoingPart]:
    if isinstance(change, OwnerChange):
        return [
            OutgoingPart(
                "toggle_status", {"status": "open" if change.owner == "staff" else "pending"}
            )
        ]
    text = f"{change.sender}: {change.text}" if change.sender else change.text
    payloads = _payloads(text, is_markdown=False)
    return [OutgoingPart("messages", each | {"private": True}) for each in payloads]


def _escape_liquid(text: str) -> str:
    return _LIQUID.sub(
        lambda found: found[1].replace("{%", f"{{{JOINER}%") if found[1] else "{" + JOINER, text
    )


def _payloads(text: str, is_markdown: bool) -> list[JsonObject]:
    contents = [from_markdown(text) if is_markdown else from_plain(text)]
    if len(contents[0]) > _LIMIT:
        contents = [from_plain(piece.text) for piece in split(StyledText(text), _PIECE, len)]
    return [
        {"content": _escape_liquid(each), "message_type": "outgoing"}
        for each in contents
        if each.strip()
    ]
