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
_FILE_OVERHEAD = 500  # its name, its type and their frame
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
    """Cut the middle out of the longest messages where too many came without an answer."""
    result, bursts = list(entries), [dict[int, Message]()]
    for index, entry in enumerate(entries):
        if isinstance(message := entry.body, Message) and message.author == "customer":
            bursts[-1][index] = message
        elif isinstance(message, Message) and message.author != "system" and _ends_turn(entry):
            bursts.append({})
    for burst in bursts:
        texts = shorten_together([message.text for message in burst.values()], MAX_BURST, _GAP)
        for (index, message), text in zip(burst.items(), texts, strict=True):
            result[index] = replace(result[index], body=replace(message, text=text))
    return result


def shorten_together(texts: list[str], room: int, gap: str) -> list[str]:
    """Cut the longest texts until all fit. Each keeps its start and end, where questions stand."""
    if sum(map(len, texts)) <= room:
        return texts
    half = max(fair_share(list(map(len, texts)), room) - len(gap), _ALWAYS_KEPT) // 2
    return [
        text[:half] + gap.format(count=len(text) - 2 * half) + text[-half:]
        if len(text) > 2 * half + len(gap)
        else text
        for text in texts
    ]


def fair_share(lengths: list[int], room: int) -> int:
    """Return the greatest length to which the longer texts must be cut for all to fit."""
    for done, length in enumerate(sorted(lengths)):
        if length > (share := room // (len(lengths) - done)):
            break
        room -= length
    return share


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
    if isinstance(body, Message):  # the content of its files has a budget of its own
        return _OVERHEAD + len(body.text) + _FILE_OVERHEAD * len(body.attachments)
    return _OVERHEAD + (len(body.text) if isinstance(body, ToolResult | Update) else 0)
