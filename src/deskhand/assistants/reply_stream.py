"""Passes a reply on to the customer while it is written, as far as it is fit to be read."""

import asyncio
import re
from collections.abc import Callable
from itertools import accumulate, pairwise
from operator import sub

from deskhand.assistants.references import FOREIGN_DIGIT
from deskhand.conversations.feed import ReplyDraft
from deskhand.llm.markup import strip_reasoning

_PAUSE_SECONDS = 0.5  # after which a model that is not known yet is streamed all the same
_CONTEXT = 120  # characters before a new piece that are looked at with it
_LONGEST_WORD = 400  # the rest of a reply with a longer one comes when it is complete
_IN_NUMBERS = "0123456789 ()/-+"
_WORD_EDGE = re.compile(r"[^!-~À-ɏ]")
# What may become a tag, a call or a reference, and can be judged only once it is whole.
_UNFINISHED = re.compile(
    r"(?:[<◁][^\s<>]{0,40}|\[/?[A-Z_]*|\{[^{}]{0,80}|`+\w*|[+(]\d*|[+(]?\d[\d ()/-]*"
    r"|(?<![!-~À-ɏ])[!-~À-ɏ]*(?:[\d@]|://|\w[._]\w)[!-~À-ɏ]*)\Z"
)


class ReplyStream:
    """Filters one attempt's pieces of text into a draft.

    Reasoning without an opening tag looks like an answer until it ends. `reasons_aloud` says
    whether the model has begun a reply so, and is None before its first. Unless that is False, the
    pieces are held back.
    """

    def __init__(
        self, draft: ReplyDraft, is_unfit: Callable[[str], object], reasons_aloud: bool | None
    ) -> None:
        self._draft = draft
        self._is_unfit = is_unfit
        self._held: list[str] | None = None if reasons_aloud is False else []
        self._arrived: list[str] = []  # together, so that one review serves them all
        self._is_unknown = reasons_aloud is None
        self._timer: asyncio.TimerHandle | None = None
        self._written = self._shown = ""
        self._stopped = False

    @property
    def has_shown_text(self) -> bool:
        return bool(self._shown)

    def add(self, piece: str) -> None:
        if self._held is None:
            if not self._arrived:
                asyncio.get_running_loop().call_soon(self._pass_on_arrived)
            self._arrived.append(piece)
            return
        self._held.append(piece)
        self.cancel_timer()
        if self._is_unknown:
            self._timer = asyncio.get_running_loop().call_later(_PAUSE_SECONDS, self._release)

    def finish(self, text: str) -> None:
        """Send the rest of a reply that was accepted."""
        if self._held and "".join(self._held).strip() == text:
            self._release()
        self._pass_on_arrived()
        if text.startswith(self._shown) and (rest := text[len(self._shown) :]):
            self._draft.add(rest)

    def discard(self) -> None:
        self._arrived = []
        self._take_back()

    def _take_back(self) -> None:
        if self._shown:
            self._draft.discard()
        self._shown = ""

    def cancel_timer(self) -> None:
        if self._timer:
            self._timer.cancel()

    def _release(self) -> None:
        self._arrived, self._held = self._held or [], None
        self._pass_on_arrived()

    def _pass_on_arrived(self) -> None:
        pieces, self._arrived = self._arrived, []
        if pieces:
            self._pass_on(pieces)

    def _pass_on(self, pieces: list[str]) -> None:
        self._written += "".join(pieces)
        visible = strip_reasoning(self._written)
        if not visible.startswith(self._shown):
            self._take_back()
            self._stopped = False
        if self._stopped:
            return
        start = max(len(self._shown) - _CONTEXT, 0)
        if start and (edge := _WORD_EDGE.search(visible, start, len(self._shown))):
            start = edge.end()
        unfinished = _UNFINISHED.search(visible, _earliest_unfinished(visible, start))
        end = unfinished.start() if unfinished else len(visible)
        if end <= len(self._shown):
            self._stopped = len(visible) - end > _LONGEST_WORD
            return
        self._stopped = bool(self._is_unfit(visible[start:end]))
        if not self._stopped:
            self._show(visible, end, pieces)

    def _show(self, visible: str, end: int, pieces: list[str]) -> None:
        """Send the text up to `end`, in the pieces in which the model wrote it."""
        edges = accumulate(map(len, reversed(pieces)), sub, initial=len(visible))
        start = len(self._shown)
        inner = sorted({edge for edge in edges if start < edge < end})
        for begin, stop in pairwise([start, *inner, end]):
            self._draft.add(visible[begin:stop])
        self._shown = visible[:end]


def _earliest_unfinished(text: str, start: int) -> int:
    """Return where to look for `_UNFINISHED`: only a brace or a number reaches over a space."""
    if "{" in (tail := text[start:]) or FOREIGN_DIGIT.search(tail):
        return start
    return max(start, text.rstrip(_IN_NUMBERS).rfind(" "))
