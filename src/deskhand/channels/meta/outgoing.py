"""Cuts a message into the requests that carry it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from deskhand.base.jsontext import JsonObject
from deskhand.channels.messaging.messenger import Button, Outgoing, Part
from deskhand.channels.rendering import Marks, Size, Styled, split, with_marks

MAX_LABEL = 20


@dataclass(frozen=True)
class Dialect:
    marks: Marks
    size: Size
    limit: int
    limit_with_buttons: int
    message: Callable[[str, Sequence[Button]], JsonObject]

    def parts(self, outgoing: Outgoing) -> list[Part]:
        text, buttons = outgoing.text, outgoing.buttons
        whole = with_marks(text, self.marks) if outgoing.is_markdown else Styled(text)
        limit = self.limit_with_buttons if buttons else self.limit
        pieces = [piece.text.strip() for piece in split(whole, limit, self.size)]
        texts = [
            Part("text", self.message(piece, buttons if number == len(pieces) else ()), piece)
            for number, piece in enumerate(pieces, 1)
        ]
        images = [
            Part("image", {"token": image.url.rpartition("/")[2]}, placeholder("image"))
            for image in outgoing.images
        ]
        # Quick replies vanish as soon as another message follows them.
        return images + texts if buttons else texts + images


def placeholder(kind: str) -> str:
    """Stands in the conversation for something that is not fetched."""
    return f"[{kind}]"
