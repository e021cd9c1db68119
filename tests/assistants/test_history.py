from datetime import UTC, datetime

from hypothesis import given
from hypothesis import strategies as st

from deskhand.assistants.history import build_history
from deskhand.assistants.history_budget import MAX_CHARACTERS, fit_to_budget
from deskhand.conversations.entries import (
    Entry,
    Message,
    ModelStep,
    OwnerChange,
    ToolCall,
    ToolResult,
)
from deskhand.llm.interface import AssistantCalled
from tests.support.scripted import says
from tests.support.server import eventually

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

    kept = fit_to_budget(entries, len(entries))

    assert kept[0].seq in starts
    assert kept[-1] == entries[-1]
    assert sum(len(getattr(entry.body, "text", "")) for entry in kept) <= MAX_CHARACTERS
    steps = [item for item in build_history(kept, UTC, NOW) if isinstance(item, AssistantCalled)]
    assert all([c.id for c in s.calls] == [r.call_id for r in s.results] for s in steps)
    assert fit_to_budget(kept, len(entries)) == kept


@given(turns, st.lists(st.integers(2, 32_000), min_size=1, max_size=40), st.booleans())
def test_every_unanswered_message_keeps_its_start_and_its_end(shapes, lengths, is_overtaken):
    earlier, _ = log_of(shapes[:5])
    bodies = [Message("customer", "<" + "x" * (length - 2) + ">") for length in lengths]
    if is_overtaken:  # a reply that stood although the first had come meanwhile
        bodies.insert(1, Message("assistant", "done", step=ModelStep(len(earlier))))
    new = [Entry(seq, NOW, body) for seq, body in enumerate(bodies, len(earlier) + 1)]

    kept = fit_to_budget(earlier + new, answered_seq=len(earlier))[-len(new) :]

    assert [entry.seq for entry in kept] == [entry.seq for entry in new]
    for shown, whole in zip(kept, new, strict=True):
        start, *middle, end = shown.body.text.split("\n") if shown != whole else ("", "")
        assert whole.body.text.startswith(start) and whole.body.text.endswith(end)
        left_out = len(whole.body.text) - len(start) - len(end)
        assert shown == whole or middle[0].startswith(f"[Shortened: {left_out} characters")
    assert sum(len(entry.body.text) for entry in kept[is_overtaken:]) <= MAX_CHARACTERS


def test_pastes_around_a_handoff_share_one_budget_and_are_not_repeated_whole():
    pastes = [Message("customer", f"Paste {name} {'x' * 30_000} end {name}") for name in "ABCD"]
    bodies = [
        Message("customer", "Which ends first?"),
        *pastes[:2],
        OwnerChange("staff", "auto", open_after=0),
        Message("system", "I have passed it on."),
        *pastes[2:],
        OwnerChange("assistant", "auto", open_after=0),
    ]
    entries = [Entry(seq, NOW, body) for seq, body in enumerate(bodies, 1)]

    history = build_history(fit_to_budget(entries, answered_seq=5), UTC, NOW)

    prompt = "".join(item.text for item in history)
    assert len(prompt) < MAX_CHARACTERS
    assert [prompt.count(part) for part in ("Which ends first?", "Paste A", "end D")] == [2, 2, 2]


def test_a_question_before_three_long_pastes_reaches_the_model_and_stays(admin, model):
    chat = admin.chat()
    admin.patch(chat.path, json={"owner": "staff"})
    chat.send("Which of these three contracts ends first?")
    for name in "ABC":
        chat.send(f"Contract {name}. {'Terms apply. ' * 2230}End of {name}.")
    model.always(says("The second."))

    admin.patch(chat.path, json={"owner": "assistant"})
    eventually(lambda: chat.texts("assistant"))
    chat.say("Are you sure?")

    first, second = (str(request["messages"]) for request in model.requests)
    for prompt in (first, second):
        assert "Which of these three contracts ends first?" in prompt
        assert all(f"Contract {name}." in prompt and f"End of {name}." in prompt for name in "ABC")
        assert prompt.count("[Shortened: ") == 3
        assert len(prompt) < MAX_CHARACTERS
    assert all(len(text) > 29_000 for text in chat.texts("customer")[1:4])
