import threading
from datetime import UTC, datetime

import pytest
import time_machine

from tests.support.loopback import json_answer
from tests.support.scripted import call, calls, fails, says
from tests.support.server import PATIENCE, eventually
from tests.support.shop import Gate, direct_booking_tool, of_kind, order_tool, text_of


@pytest.mark.storage
def test_a_question_is_answered_from_the_backend(admin, backend, model):
    order_tool(admin, backend)
    backend.answer = json_answer({"status": "shipped"})
    model.will(calls(call("order_status", {"id": "5521"})), says("It has shipped."))
    chat = admin.chat(instructions="We sell lamps.")

    entries = chat.say("Where is order 5521?")

    assert [e["kind"] for e in entries] == ["message", "tool_call", "tool_result", "message"]
    assert entries[1]["arguments"] == {"id": "5521"}
    assert (entries[2]["outcome"], entries[2]["call_id"]) == ("ok", entries[1]["call_id"])
    assert (entries[3]["author"], entries[3]["text"]) == ("assistant", "It has shipped.")
    assert [request.path for request in backend.requests] == ["/orders/5521"]
    first, second = model.requests
    offered = {tool["function"]["name"]: tool["function"] for tool in first["tools"]}
    assert offered["order_status"]["parameters"]["required"] == ["id"]
    assert "We sell lamps." in text_of(first, "system")
    assert "shipped" in text_of(second, "tool")
    assert chat.state()["usage"] == {"input_tokens": 200, "output_tokens": 20, "cached_tokens": 80}


def test_a_finished_booking_is_still_known_in_the_next_turn(admin, backend, model):
    direct_booking_tool(admin, backend)
    backend.answer = json_answer({"booking": "B-77"}, 201)
    model.will(calls(call("book", {"guests": 2})), says("Booked."), says("Yes."))
    chat = admin.chat()
    chat.say("A table for two")

    chat.say("thanks, is that sorted?")

    earlier = [m for m in model.requests[-1]["messages"] if m.get("tool_calls")]
    assert earlier[0]["tool_calls"][0]["function"]["name"] == "book"
    assert "B-77" in text_of(model.requests[-1], "tool")


def test_each_request_starts_with_the_whole_of_the_one_before(admin, backend, model):
    order_tool(admin, backend)
    model.will(calls(call("order_status", {"id": "1"})), says("Shipped."), says("Welcome."))
    chat = admin.chat()
    with time_machine.travel(datetime(2026, 3, 1, 9, 0, tzinfo=UTC)) as time:
        chat.say("Order 1?")
        time.shift(3 * 24 * 3600)
        chat.say("Thanks")

    for before, after in zip(model.requests, model.requests[1:], strict=False):
        assert after["messages"][: len(before["messages"])] == before["messages"]
        assert after["tools"] == before["tools"]


def test_the_model_is_told_the_local_date_and_the_coming_clock_change(admin, model):
    model.will(says("Noted."))
    with time_machine.travel(datetime(2026, 10, 23, 22, 30, tzinfo=UTC)):
        admin.chat(timezone="Europe/Berlin").say("tomorrow at 19:00")

    told = text_of(model.requests[0])
    assert "Saturday, 2026-10-24 00:30, Europe/Berlin, UTC+02:00" in told
    assert "From 2026-10-25 02:00 on it is UTC+01:00" in told
    assert "2026" not in model.requests[0]["messages"][0]["content"]


@pytest.mark.storage
def test_a_burst_gets_one_answer_that_has_seen_all_of_it(admin, model):
    busy = Gate(says("Hello!"))
    model.will(busy, says("Order 5521 is on its way."))
    chat = admin.chat()
    chat.send("hi")
    busy.wait()
    chat.send("where's my parcel")
    chat.send("order 5521")
    busy.open()

    assert eventually(lambda: chat.texts("assistant")) == ["Order 5521 is on its way."]
    assert all(part in text_of(model.requests[1]) for part in ("hi", "parcel", "5521"))


def test_a_customer_who_keeps_writing_is_answered_in_the_end(admin, model):
    chat = admin.chat()

    def interrupted(_):
        chat.send(f"and {len(model.requests)}")
        return says(f"Draft {len(model.requests)}")

    model.will(*[interrupted] * 4, says("The rest."))
    chat.say("hi")

    assert chat.texts("assistant") == ["Draft 4", "The rest."]
    *_, reply, unseen = model.requests[-1]["messages"]
    assert "and 4" in unseen["content"]
    assert "Draft 4" in text_of(model.requests[-1], "assistant")
    assert "and 4" not in reply["content"]


@pytest.mark.storage
def test_a_write_is_dropped_when_the_customer_has_written_again(admin, backend, model):
    direct_booking_tool(admin, backend)
    thinking = Gate(calls(call("book", {"guests": 2})))
    model.will(thinking, calls(call("book", {"guests": 3})), says("Booked for three."))
    chat = admin.chat()
    chat.send("A table for two")
    thinking.wait()
    chat.send("no, three")
    thinking.open()

    eventually(lambda: chat.texts("assistant"))
    assert [request.json["guests"] for request in backend.requests] == [3]


@pytest.mark.storage
def test_a_message_that_arrives_during_a_call_comes_after_its_result(admin, backend, model):
    direct_booking_tool(admin, backend)
    backend.answer = slow = Gate(json_answer({"booking": "B-1"}))
    model.will(calls(call("book", {"guests": 2})), says("Booked, by the window."))
    chat = admin.chat()
    chat.send("A table for two")
    slow.wait()
    chat.send("by the window please")
    slow.open()

    assert eventually(lambda: chat.texts("assistant")) == ["Booked, by the window."]
    assert "window" in model.requests[-1]["messages"][-1]["content"]


def test_reads_run_side_by_side_and_writes_in_order(admin, backend, model):
    order_tool(admin, backend)
    direct_booking_tool(admin, backend)
    together, writing = threading.Barrier(3, timeout=PATIENCE), threading.Lock()

    def answer(request):
        if request.method == "GET":
            together.wait()
            return json_answer({})
        if not writing.acquire(blocking=False):
            return json_answer({}, 409)
        backend.closing.wait(0.05)
        writing.release()
        return json_answer({})

    backend.answer = answer
    reads = [call("order_status", {"id": str(n)}) for n in range(3)]
    model.will(calls(*reads, *(call("book", {"guests": n}) for n in (4, 2, 3))), says("Done."))

    entries = admin.chat().say("Do it all")

    assert of_kind(entries, "tool_result", "outcome") == ["ok"] * 6
    assert [request.json["guests"] for request in backend.requests[3:]] == [4, 2, 3]


def test_bad_calls_go_back_to_the_model_and_send_nothing(admin, backend, model):
    direct_booking_tool(admin, backend)
    bad = [call("book", {}), call("book", '{"guests": '), call("nonsense", {}), call("book", "[1]")]
    model.will(calls(*bad), calls(call("book", {"guests": "4"})), says("Booked."))

    entries = admin.chat().say("Four of us")

    assert of_kind(entries, "tool_result", "outcome") == ["invalid"] * 4 + ["ok"]
    assert "guests" in of_kind(entries, "tool_result", "text")[0]
    assert [request.json["guests"] for request in backend.requests] == [4]


def test_blank_and_repeated_call_ids_are_replaced(admin, backend, model):
    order_tool(admin, backend)
    same = [call("order_status", {"id": str(n)}, id=id) for n, id in enumerate(["a", "a", ""])]
    model.will(calls(*same), calls(same[0]), says("Done."))

    ids = of_kind(admin.chat().say("Orders?"), "tool_call", "call_id")

    assert len(set(ids)) == 4
    assert all(ids)


def test_nine_reads_in_a_row_fit_into_a_turn(admin, backend, model):
    order_tool(admin, backend)
    model.will(*(calls(call("order_status", {"id": str(n)})) for n in range(9)), says("All nine."))

    assert admin.chat().say("My orders?")[-1]["text"] == "All nine."


def test_the_last_step_is_for_answering(admin, backend, model):
    order_tool(admin, backend)
    model.will(*(calls(call("order_status", {"id": n})) for n in "12"), says("I found two so far."))
    chat = admin.chat(max_steps=2)

    assert chat.say("My orders?")[-1]["text"] == "I found two so far."
    assert [each.get("tool_choice") for each in model.requests] == [None, None, "none"]
    assert "no more tools" in model.requests[-1]["messages"][-1]["content"]
    assert chat.state()["owner"] == "assistant"


def test_a_model_that_goes_in_circles_is_told_to_answer(admin, backend, model):
    order_tool(admin, backend)
    same = calls(call("order_status", {"id": "1"}))
    model.will(same, same, says("No news."), same, says("Still none."))
    chat = admin.chat()
    chat.say("Order 1?")
    chat.say("And now?")

    assert [n for n, each in enumerate(model.requests) if each.get("tool_choice")] == [2]


def test_a_model_that_goes_on_in_circles_is_stopped_early(admin, backend, model):
    order_tool(admin, backend)
    model.always(calls(call("order_status", {"id": "1"})))

    assert "repeating" in of_kind(admin.chat().say("Order 1?"), "note", "text")[0]
    assert len(backend.requests) == 8


def test_a_third_language_is_not_taken_for_english(admin, model):
    model.always(says("Ja."))
    for text in ("Wat is de status van mijn order?", "Maria Garcia Lopez"):
        admin.chat().say(text)

    dutch, unknown = map(text_of, model.requests)
    assert "seems to be Dutch" in dutch
    assert "seems to be" not in unknown


def test_the_model_is_told_the_language_and_the_coming_days(admin, model):
    model.always(says("Gern."))
    chat = admin.chat(timezone="Pacific/Auckland")
    with time_machine.travel(datetime(2027, 3, 8, 20, 0, tzinfo=UTC)):
        chat.say("Ist am Freitag noch ein Termin frei?")

    context = text_of(model.requests[0], "user")
    assert "Tomorrow, Wednesday: 2027-03-10\n" in context
    assert "\nFriday: 2027-03-12\n" in context
    assert "seems to be German" in context


def test_the_step_limit_ends_in_the_fallback_and_staff(admin, backend, model):
    order_tool(admin, backend)
    model.always(calls(call("order_status", {"id": "1"})))
    chat = admin.chat(max_steps=3, sentences={"fallback": "One moment, a colleague is coming."})

    entries = chat.say("Order 1?")

    assert len(backend.requests) == 3
    assert entries[-1]["text"] == "One moment, a colleague is coming."
    assert "max_steps" in of_kind(entries, "note", "text")[0]
    assert chat.state()["owner"] == "staff"


def test_a_passing_model_error_is_tried_again(admin, model):
    model.will(fails(503), says("Hello."))
    assert admin.chat().say("Hi")[-1]["text"] == "Hello."


def test_a_model_that_stays_down_is_retried_and_the_customer_a_word(admin, model):
    model.always(fails(500))
    chat = admin.chat()

    entries = chat.say("Wo ist meine Bestellung?")

    assert entries[-1]["author"] == "system"
    assert "leider" in entries[-1]["text"]
    assert of_kind(entries, "owner_change", "reason") == ["auto"]


def test_a_wrong_provider_key_is_named_to_staff_and_not_tried_again(server, admin, model):
    model.will(fails(401, "Incorrect API key provided"))
    chat = server.client("backend").chat(assistant_id=admin.create("/assistants", name="A")["id"])

    seen_by_backend = chat.say("Hi")

    [note] = of_kind(admin.items(f"{chat.path}/entries"), "note", "text")
    assert "key" in note
    assert [entry["kind"] for entry in seen_by_backend] == ["message", "owner_change", "message"]


def test_a_deleted_assistant_hands_its_conversations_to_staff(admin):
    chat = admin.chat()
    assert admin.delete(f"/assistants/{chat.created['assistant_id']}").status_code == 204

    assert chat.say("Hello?")[-1]["author"] == "system"
    assert chat.state()["owner"] == "staff"


def test_an_assistant_has_its_chosen_enabled_tools_as_they_are_at_each_turn(admin, backend, model):
    order, booking = order_tool(admin, backend), direct_booking_tool(admin, backend)
    model.always(says("Hello."))

    def offered(chat):
        chat.say("Hi")
        names = {tool["function"]["name"] for tool in model.requests[-1].get("tools", ())}
        return names & {"order_status", "book"}

    everything, chosen = admin.chat(), admin.chat(tool_ids=[order["id"]])
    assert offered(everything) == {"order_status", "book"}
    assert offered(chosen) == {"order_status"}
    assert offered(admin.chat(tool_ids=[])) == set()
    admin.patch(f"/tools/{booking['id']}", json={"enabled": False})
    assert offered(everything) == {"order_status"}


def test_a_long_conversation_is_trimmed_by_whole_turns(admin, backend, model):
    order_tool(admin, backend)
    three = calls(*(call("order_status", {"id": str(n)}) for n in range(3)))
    model.always(lambda body: says("Ok.") if body["messages"][-1]["role"] == "tool" else three)
    chat = admin.chat()

    for turn in range(8):
        assert chat.say(f"turn-{turn} " + "x" * 20_000)[-1]["text"] == "Ok."

    assert "turn-0" not in text_of(model.requests[-1])
    assert max(len(text_of(request)) for request in model.requests) < 90_000
    assert {request["messages"][1]["role"] for request in model.requests} == {"user"}
