"""Cuts a message into the requests that carry it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from deskhand.base.jsontext import JsonObject
from deskhand.channels.messaging.messenger import Button, Outgoing, Part
from deskhand.channels.rendering import Size, Styled, split, with_spans

MAX_LABEL = 20


@dataclass(frozen=True)
class Dialect:
    write: Callable[[Styled], str]  # in the platform's own markup
    size: Size
    limit: int
    limit_with_buttons: int
    message: Callable[[str, Sequence[Button]], JsonObject]

    def parts(self, outgoing: Outgoing) -> list[Part]:
        text, buttons = outgoing.text, outgoing.buttons
        whole = with_spans(text, links=False) if outgoing.is_markdown else Styled(text)
        limit = self.limit_with_buttons if buttons else self.limit
        pieces = self._pieces(whole, limit)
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

    def _pieces(self, whole: Styled, limit: int) -> list[str]:
        """Cut first and add the markup then, so that no pair of marks is torn apart."""
        room = limit
        while True:
            pieces = [self.write(piece).strip() for piece in split(whole, room, self.size)]
            largest = max(map(self.size, pieces), default=0)
            if largest <= limit:
                return pieces
            room = room * limit // largest


def placeholder(kind: str) -> str:
    """Stands in the conversation for something that is not fetched."""
    return f"[{kind}]"
