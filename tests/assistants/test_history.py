from datetime import UTC, datetime

from hypothesis import given
from hypothesis import strategies as st

from deskhand.assistants.history import MAX_CHARACTERS, build_history, trim
from deskhand.conversations.entries import Entry, Message, ModelStep, ToolCall, ToolResult
from deskhand.llm.interface import AssistantCalled

NOW = datetime(2026, 1, 1, tzinfo=UTC)

# A turn: its message's length, how many parallel calls, and whether the customer interrupts.
turns = st.lists(st.tuples(st.integers(1, 20_000), st.integers(0, 3), st.booleans()), min_size=1)


def log_of(shapes):
    bodies, starts = [], []
    for length, parallel, interrupts in shapes:
        bodies.append(Message("customer", "x" * length))
        starts.append(saw := len(bodies))
        bodies += [ToolCall(f"c{saw + n}", "look", {}, ModelStep(saw)) for n in range(parallel)]
        if parallel and interrupts:
            bodies.append(Message("customer", "also"))
        bodies += [
            ToolResult(f"c{saw + n}", saw + n + 1, "ok", "y" * 4000) for n in range(parallel)
        ]
        bodies.append(Message("assistant", "done", step=ModelStep(len(bodies))))
    return [Entry(seq, NOW, body) for seq, body in enumerate(bodies, 1)], starts


@given(turns)
def test_only_whole_turns_are_dropped_and_never_the_last(shapes):
    entries, starts = log_of(shapes)

    kept = trim(entries)

    assert kept[0].seq in starts
    assert kept[-1] == entries[-1]
    assert sum(len(getattr(entry.body, "text", "")) for entry in kept) <= MAX_CHARACTERS
    steps = [item for item in build_history(kept, UTC, NOW) if isinstance(item, AssistantCalled)]
    assert all([c.id for c in s.calls] == [r.call_id for r in s.results] for s in steps)
    assert trim(kept) == kept


def test_a_flood_of_unanswered_messages_loses_its_oldest():
    flood = [Entry(seq, NOW, Message("customer", "x" * 30_000)) for seq in range(1, 21)]
    assert [entry.seq for entry in trim(flood)] == [19, 20]
