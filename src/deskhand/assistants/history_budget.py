"""Fits a conversation's entries into the model's budget, and drops nothing that is unanswered."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import accumulate

from pydantic_core import to_json

from deskhand.conversations.entries import Entry, Message, OwnerChange, ToolCall, ToolResult, Update

MAX_CHARACTERS = 80_000  # about 20,000 tokens
MAX_BURST = 66_000  # of a customer's messages in a row. Two of the longest still fit.
_ALWAYS_KEPT = 200  # characters of each message
_OVERHEAD = 200  # for each entry, so that many short ones count too
_GAP = (
    "\n[Shortened: {count} characters of this message are left out here. "
    "If they may matter, tell the customer that you could not read all of it.]\n"
)


def fit_to_budget(entries: Sequence[Entry], answered_seq: int) -> list[Entry]:
    """Shorten long bursts, and drop whole turns: half at once, to spare the provider's cache."""
    entries = list(entries)
    if sum(len(getattr(entry.body, "text", "")) for entry in entries) > MAX_BURST:
        entries = _shorten_bursts(entries)
    remaining = list(accumulate(map(_size, reversed(entries))))[::-1]
    if not entries or remaining[0] <= MAX_CHARACTERS:
        return entries
    unanswered = _first_unanswered(entries, answered_seq)
    starts = [index for index in _turn_starts(entries) if index <= unanswered]
    fitting = (index for index in starts if remaining[index] <= MAX_CHARACTERS // 2)
    return entries[next(fitting, max(starts, default=0)) :]


def _first_unanswered(entries: Sequence[Entry], answered_seq: int) -> int:
    """Return the index of the first message that is to be answered. A hand-back reopens some."""
    after = answered_seq
    for entry in entries:
        if entry.seq > answered_seq and isinstance(change := entry.body, OwnerChange):
            after = after if change.open_after is None else min(after, change.open_after)
    waiting = (n for n, entry in enumerate(entries) if entry.seq > after and _is_customers(entry))
    return next(waiting, len(entries))


def _shorten_bursts(entries: Sequence[Entry]) -> list[Entry]:
    """Cut the middle out of the longest messages of each turn that has too much of them."""
    result, bursts = list(entries), [dict[int, Message]()]
    for index, entry in enumerate(entries):
        if isinstance(message := entry.body, Message) and message.author == "customer":
            bursts[-1][index] = message
        elif bursts[-1] and _ends_turn(entry):
            bursts.append({})
    for burst in bursts:
        lengths = [len(message.text) for message in burst.values()]
        if sum(lengths) > MAX_BURST:
            limit = _fair_share(lengths)
            for index, message in burst.items():
                result[index] = replace(result[index], body=_shorten(message, limit))
    return result


def _fair_share(lengths: list[int]) -> int:
    """Return the greatest length to which the longer messages must be cut for all to fit."""
    room = MAX_BURST
    for done, length in enumerate(sorted(lengths)):
        if length > (share := room // (len(lengths) - done)):
            break
        room -= length
    return max(share - len(_GAP), _ALWAYS_KEPT)


def _shorten(message: Message, limit: int) -> Message:
    """Keep the start and the end, where people put their question."""
    text, half = message.text, limit // 2
    if len(text) <= limit + len(_GAP):
        return message
    gap = _GAP.format(count=len(text) - 2 * half)
    return replace(message, text=text[:half] + gap + text[-half:])


def _turn_starts(entries: Sequence[Entry]) -> Iterator[int]:
    """Yield the index of each customer's message that opens a turn, with no work unfinished."""
    open_calls: set[int] = set()
    answered = True
    for index, entry in enumerate(entries):
        if isinstance(body := entry.body, ToolCall):
            open_calls.add(entry.seq)
            answered = answered and body.trigger == "conversation_end"
        elif isinstance(body, ToolResult):
            open_calls.discard(body.call_seq)
        elif _is_customers(entry):
            if answered and not open_calls:
                yield index
            answered = False
        elif _ends_turn(entry):
            answered = True


def _is_customers(entry: Entry) -> bool:
    return isinstance(entry.body, Message) and entry.body.author == "customer"


def _ends_turn(entry: Entry) -> bool:
    """Return whether an entry that is not the customer's is the last word of a turn."""
    body = entry.body
    return isinstance(body, Message) and (
        body.call_seq is None or body.notice in ("not_done", "unknown")
    )


def _size(entry: Entry) -> int:
    if isinstance(body := entry.body, ToolCall):
        return _OVERHEAD + len(to_json(body.arguments))
    return _OVERHEAD + (len(body.text) if isinstance(body, Message | ToolResult | Update) else 0)
