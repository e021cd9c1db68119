"""Calls with hundreds of values. The work must grow with their number, and not with its square."""

import json

import pytest

from deskhand.actions.grounding import find_ungrounded
from deskhand.actions.id_names import find_id_names
from deskhand.conversations.conversation import ContactDetails
from deskhand.conversations.entries import Entry, Message, ModelStep, ToolCall, ToolResult
from tests.support.scripted import call, calls, says
from tests.support.shop import direct_booking_tool
from tests.support.work import function_calls

# How the model gives a value, and how it was written before.
VALUES = {
    "codes": lambda n: (f"SN-{n:05}", f"sn {n:05}"),
    "short codes": lambda n: (f"A{n}", f"a{n}"),
    "numbers": lambda n: (n + 0.5, f"{n},50"),
    "addresses": lambda n: (f"c{n}@example.com", f"C{n}@example.com"),
    "phones": lambda n: (f"+49170{1_000_000 + n}", f"0170 {1_000_000 + n}"),
}


def log_of(*bodies):
    return [Entry(seq, None, body) for seq, body in enumerate(bodies, 1)]


def in_one_message(texts):
    return log_of(Message("customer", " and then also ".join(texts)))


def in_many_messages(texts):
    return log_of(*(Message("customer", text) for text in texts))


def in_results(texts):
    bodies = []
    for start in range(0, len(texts), 25):
        items = [{"id": text, "name": f"Tent {text}"} for text in texts[start : start + 25]]
        bodies.append(ToolCall("c", "items", {"page": "next"}, ModelStep(1)))
        bodies.append(ToolResult("c", len(bodies), "ok", json.dumps(items)))
    return log_of(*bodies)


@pytest.mark.parametrize("evidence", [in_one_message, in_many_messages, in_results])
@pytest.mark.parametrize("kind", VALUES)
def test_grounding_is_linear(kind, evidence):
    def work(count):
        given, written = zip(*map(VALUES[kind], range(count)), strict=True)
        arguments = {"real": list(given), "invented": [*given, VALUES[kind](count)[0]]}
        log = evidence(written)
        with function_calls() as made:
            ungrounded = find_ungrounded(list(arguments), arguments, log, ContactDetails())
        assert ungrounded == ["invented"]
        return made.total

    work(1)  # loads what is loaded once
    assert work(100) < 5 * work(25)


def test_naming_ids_is_linear():
    def work(count):
        ids = [f"SN-{n:05}" for n in range(count)]
        items = json.dumps([{"id": id, "name": f"Tent {id}"} for id in ids])
        log = log_of(ToolCall("c", "items", {}, ModelStep(1)), ToolResult("c", 1, "ok", items))
        with function_calls() as made:
            assert len(find_id_names({"item_ids": ids}, log)) == count
        return made.total

    assert work(100) < 5 * work(25)


def test_400_values_of_a_long_message_are_sent_and_an_invented_one_is_not(admin, backend, model):
    schema = {"type": "object", "properties": {"ids": {"type": "array"}}}
    direct_booking_tool(admin, backend, param_schema=None, parameters=schema, grounded=["ids"])
    ids = [f"SN-{n:05}" for n in range(400)]
    model.will(*(calls(call("book", {"ids": each})) for each in ([*ids, "SN-77777"], ids)))
    model.will(says("Done."))

    admin.chat().say(f"{'Please book these. ' * 1300} {' '.join(ids)}")

    assert [request.json["ids"] for request in backend.requests] == [ids]
