"""Renders a reply in WhatsApp's markup and message bodies."""

from collections.abc import Sequence

import regex

from deskhand.base.jsontext import JsonObject
from deskhand.channels.interface import Button
from deskhand.channels.meta.outgoing import MAX_LABEL, TextFormat
from deskhand.channels.rendering import JOINER, Span, StyledText, utf16_units

_MARKS = {"bold": "*", "italic": "_", "strike": "~", "code": "`", "pre": "```"}
# What WhatsApp would take for a bullet, a quote, or the first mark of a pair. It has no escapes.
_MARKUP = regex.compile(
    r"(?m)https?://[!-~]+(*SKIP)(*FAIL)|(?<=^[^\S\n]*)(?:[-*](?=[ \t])|>)"
    r"|`(?=.*`)|(?<![\p{L}\p{N}])([*_~])(?=\S.*?\1)"
)


def _write(piece: StyledText) -> str:
    """Put WhatsApp's marks around each span, and a joiner before each sign that looks like one."""
    text = piece.text
    marks: list[tuple[int, str]] = []
    code: set[int] = set()
    for span in piece.spans:  # the inner ones first
        body = text[span.start : span.end]
        start, end = span.end - len(body.lstrip()), span.start + len(body.rstrip())
        if _can_mark(piece, span, start, end):
            mark = _MARKS[span.style]
            marks = [(start, mark), *marks, (end, mark)]
            code.update(range(start, end) if mark[0] == "`" else ())
        elif span.style == "strike":
            marks = [(start, f"{JOINER}~{JOINER}~"), *marks, (end, f"{JOINER}~{JOINER}~")]
    # Each character to be sent, with whether it is a sign of the text's own.
    sent = [(each, at not in code) for at, each in enumerate(text)]
    for at, mark in sorted(marks, key=lambda each: each[0])[::-1]:
        sent[at:at] = [(each, False) for each in mark]
    whole = "".join(each for each, _ in sent)
    return _MARKUP.sub(lambda sign: JOINER * sent[sign.start()][1] + sign[0], whole)


def _can_mark(piece: StyledText, span: Span, start: int, end: int) -> bool:
    """Return whether WhatsApp would pair the marks: not inside a word, nor around a third."""
    text, body = piece.text, piece.text[start:end]
    inside_word = text[start - 1 : start].isalnum() or text[end : end + 1].isalnum()
    nested = any(
        other.style == span.style and other.start <= start < other.end
        for other in piece.spans[piece.spans.index(span) + 1 :]
    )
    return bool(body) and not (inside_word or nested or _MARKS[span.style][0] in body)


def _message(text: str, buttons: Sequence[Button]) -> JsonObject:
    if not buttons:
        return {"type": "text", "text": {"body": text, "preview_url": False}}
    replies = [
        {"type": "reply", "reply": {"id": button.value, "title": button.label[:MAX_LABEL]}}
        for button in buttons
    ]
    interactive = {"type": "button", "body": {"text": text}, "action": {"buttons": replies}}
    return {"type": "interactive", "interactive": interactive}


TEXT_FORMAT = TextFormat(_write, utf16_units, limit=4096, limit_with_buttons=1024, message=_message)
