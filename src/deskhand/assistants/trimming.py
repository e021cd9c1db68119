"""Keeps the model's history within a budget, by dropping whole turns from its start."""

from collections.abc import Iterator, Sequence
from itertools import accumulate

from deskhand.base.jsontext import compact_json
from deskhand.conversations.entries import Entry, Message, ToolCall, ToolResult

MAX_CHARACTERS = 80_000  # about 20,000 tokens
_OVERHEAD = 200  # for each entry, so that many short ones count too


def trim(entries: Sequence[Entry]) -> Sequence[Entry]:
    """Drop whole turns from a history over budget: half at once, to spare the provider's cache."""
    remaining = list(accumulate(_size(entry) for entry in reversed(entries)))[::-1]
    if not entries or remaining[0] <= MAX_CHARACTERS:
        return entries
    cuts = list(_cut_points(entries))
    turn_starts = [index for index, starts_turn in cuts if starts_turn]
    start = next(
        (index for index in turn_starts if remaining[index] <= MAX_CHARACTERS // 2),
        max(turn_starts, default=0),
    )
    # A flood of messages with no answer between them is one turn, and loses its oldest.
    later = [index for index, _ in cuts if index >= start]
    fitting = (index for index in later if remaining[index] <= MAX_CHARACTERS)
    return entries[next(fitting, max(later, default=start)) :]


def _cut_points(entries: Sequence[Entry]) -> Iterator[tuple[int, bool]]:
    """Yield each customer's message with no work unfinished, and whether it opens a turn."""
    open_calls: set[int] = set()
    working, answered = False, True
    for index, entry in enumerate(entries):
        match entry.body:
            case ToolCall(trigger=trigger):
                open_calls.add(entry.seq)
                working = working or trigger != "conversation_end"
            case ToolResult(call_seq=call_seq):
                open_calls.discard(call_seq)
            case Message(author="customer"):
                if not working and not open_calls:
                    yield index, answered
                answered = False
            case Message(call_seq=None) | Message(notice="not_done" | "unknown"):
                working, answered = False, True


def _size(entry: Entry) -> int:
    match entry.body:
        case Message(text=text) | ToolResult(text=text):
            return _OVERHEAD + len(text)
        case ToolCall(arguments=arguments):
            return _OVERHEAD + len(compact_json(arguments))
        case _:
            return _OVERHEAD
