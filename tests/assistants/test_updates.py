"""A backend's news reaches the customer once, and sets nothing off."""

import pytest

from tests.support.scripted import call, calls, fails, says
from tests.support.server import Chat, eventually
from tests.support.shop import Gate, booking_tool, direct_booking_tool, text_of
from tests.support.widget import Visitor, add_widget, expire_visits

NEWS = "Repair 12 is done: https://example.com/r/12."
TOLD = "Your repair is done: https://example.com/r/12"
WORD_FOR_WORD = f"There is news for you:\n{NEWS}"


def post(chat, text=NEWS, client=None, **fields):
    return (client or chat.client).post(f"{chat.path}/updates", json={"text": text, **fields})


def passed_on(chat):
    found = (each for each in chat.entries("message") if each["update_seq"])
    return [(each["author"], each["text"]) for each in found]


@pytest.fixture
def chat(admin, model):
    model.will(says("I will let you know."))
    begun = admin.chat()
    begun.say("Please repair it")
    return begun


@pytest.mark.parametrize("status", ["open", "closed"])
def test_the_assistant_passes_it_on_once_and_remembers_it(server, model, chat, status):
    chat.change(status=status)
    backend = server.client("backend")
    model.will(says(TOLD), says("You are welcome."))

    first, again = (post(chat, client=backend, client_id="job-12") for _ in range(2))

    assert (first.status_code, again.json()) == (202, first.json())
    assert post(chat, "Other news", client_id="job-12").status_code == 409
    assert eventually(lambda: passed_on(chat)) == [("assistant", TOLD)]
    assert (chat.state()["owner"], chat.state()["status"]) == ("assistant", status)
    chat.say("Thanks")
    for request in model.requests[1:]:
        assert text_of(request).count(NEWS) == text_of(request, "tool").count(NEWS) == 1


@pytest.mark.parametrize(
    "step",
    [calls(call("book", {"guests": 2})), fails(400), says("It is done.")],
    ids=["the model obeys the text", "the model fails", "the model drops the link"],
)
def test_it_arrives_word_for_word_if_the_model_does_not_pass_it_on(
    admin, backend, model, chat, step
):
    direct_booking_tool(admin, backend)
    model.will(step)

    post(chat)

    assert eventually(lambda: passed_on(chat)) == [("system", WORD_FOR_WORD)]
    assert (backend.requests, chat.state()["owner"]) == ([], "assistant")


@pytest.mark.storage
def test_the_assistant_stays_silent_once_staff_have_stepped_in(model, chat):
    wording = Gate(says(TOLD))
    model.will(wording)
    post(chat)
    wording.wait()

    chat.change(owner="staff")
    wording.open()
    post(chat)

    eventually(lambda: passed_on(chat) == [("system", WORD_FOR_WORD)] * 2)
    assert (len(model.requests), chat.state()["owner"]) == (2, "staff")


@pytest.mark.storage
def test_it_outlasts_a_restart(server, model, chat):
    wording = Gate(says("Lost."))
    model.will(wording, says(TOLD))
    post(chat)
    wording.wait()

    server.restart()
    wording.open()

    assert eventually(lambda: passed_on(chat)) == [("assistant", TOLD)]


@pytest.mark.storage
def test_it_waits_for_a_turn_and_a_message_that_meets_it_is_answered(model, chat):
    answering, wording = Gate(says("First answer.")), Gate(says(TOLD))
    model.will(answering, wording, says("Second answer."))
    chat.send("First")
    answering.wait()
    post(chat)
    answering.open()
    wording.wait()
    chat.send("Second")
    wording.open()

    eventually(lambda: chat.texts("assistant")[1:] == ["First answer.", TOLD, "Second answer."])
    assert model.requests[-1]["messages"][-1]["role"] == "user"


def test_an_ok_after_news_is_no_consent_to_an_earlier_question(admin, backend, model, chat):
    booking_tool(admin, backend)
    model.will(calls(call("book", {"guests": 2})), says(TOLD), says("Booked!"))
    chat.say("A table")
    post(chat)
    eventually(lambda: passed_on(chat))

    assert (chat.say("ok")[-1]["approval_id"], backend.requests) == (1, [])


@pytest.mark.parametrize("cause", ["switched off", "visit has ended"])
def test_staff_see_what_cannot_reach_the_widget(server, admin, model, cause):
    widget = add_widget(admin)
    model.will(says("Hello."))
    Visitor(server, widget).say("Hi")
    chat = Chat(admin, admin.items("/conversations")[0])
    if cause == "switched off":
        admin.patch(f"/channels/{widget['id']}", json={"enabled": False})
    else:
        expire_visits(server)

    assert post(chat, client=server.client("operator")).status_code == 403
    post(chat, client=server.client("backend"))

    assert cause in eventually(lambda: chat.entries("note"))[0]["text"]
    assert (chat.entries("update")[0]["text"], passed_on(chat)) == (NEWS, [])
    assert chat.state()["waiting_since"]
