import json

import httpx2
import pytest

from tests.support.documents import png
from tests.support.knowledge import add, web_page
from tests.support.scripted import call, calls, says
from tests.support.server import eventually
from tests.support.shop import of_kind, text_of

ANNA = {"identifier": "anna", "email": "anna@example.com", "verified": True}


def result(chat, model, tool, **arguments):
    model.will(calls(call(tool, arguments)), says("There."))
    return json.loads(*of_kind(chat.say("Well?"), "tool_result", "text"))


def ready(admin):
    eventually(lambda: all(each["status"] == "ready" for each in admin.items("/knowledge")))


def test_every_assistant_has_the_four_and_each_can_be_switched_off(admin, model):
    model.always(says("Hello."))
    admin.chat(tool_ids=[]).say("Hi")
    admin.chat(disabled_builtins=["sendImage", "turnOffAiMode"]).say("Hi")

    everything, fewer = ([t["function"]["name"] for t in r["tools"]] for r in model.requests)
    assert fewer == ["searchKnowledge", "searchPreviousConversations"]
    assert everything == [*fewer, "sendImage", "turnOffAiMode"]


def test_knowledge_comes_with_its_source_or_the_model_hears_that_nothing_fits(admin, model):
    admin.create("/knowledge", title="Returns", text="You can return lamps within 30 days.")
    ready(admin)
    chat = admin.chat()

    (found,) = result(chat, model, "searchKnowledge", query="return lamps")["passages"]
    assert (found["title"], "30 days" in found["text"]) == ("Returns", True)
    assert "Nothing" in result(chat, model, "searchKnowledge", query="zebra")["note"]


def test_an_answer_can_link_to_its_page_and_to_a_form_on_it(admin, model, backend):
    html = 'Returns cost <s>5</s> 3 euros. Fill in <a href="/form">this form</a>.'
    backend.answer = web_page(html, "Returns")
    add(admin, url=f"{backend.url}/returns")
    reply = f"Use {backend.url}/form, and see {backend.url}/returns."
    model.will(calls(call("searchKnowledge", {"query": "returns"})), says(reply))

    assert admin.chat().say("How do returns work?")[-1]["text"] == reply

    given = text_of(model.requests[-1], "tool")
    assert f'"url":"{backend.url}/returns"' in given
    assert f"~~5~~ 3 euros. Fill in [this form]({backend.url}/form)." in given
    assert "struck out" in given


def test_an_image_is_attached_if_one_fits(admin, model):
    upload = {"file": ("map.png", png())}
    admin.post("/knowledge", files=upload, data={"description": "A map of the parking lot"})
    ready(admin)
    chat = admin.chat()

    assert not result(chat, model, "sendImage", query="zebra")["sent"]
    assert result(chat, model, "sendImage", query="parking map", caption="Here.")["sent"]

    (message,) = chat.entries("message", text="Here.")
    (attachment,) = message["attachments"]
    assert attachment["content_type"] == "image/png"
    assert httpx2.get(attachment["url"]).content == png()


@pytest.fixture
def anna_was_here(admin, model):
    model.will(says("Noted, we will deliver to the back door."))
    chat = admin.chat(ANNA)
    chat.say("My door code is 4711")
    admin.create(f"{chat.path}/notes", text="Her door code note is private")


@pytest.mark.usefixtures("anna_was_here")
def test_the_same_proven_contact_finds_her_messages_and_never_notes(admin, model):
    found = result(admin.chat(ANNA), model, "searchPreviousConversations", query="door code")

    assert [each["author"] for each in found["messages"]] == ["customer", "assistant"]
    assert "4711" in str(found)


@pytest.mark.usefixtures("anna_was_here")
@pytest.mark.parametrize(
    "contact", [None, ANNA | {"verified": False}, ANNA | {"identifier": "bob"}]
)
def test_nobody_else_reaches_her_past(admin, model, contact):
    found = result(admin.chat(contact), model, "searchPreviousConversations", query="door code")

    assert found["messages"] == []


def test_a_garbled_query_is_helped_out_by_the_customers_own_words(admin, model):
    add(admin, title="Instalments", text="Bills over 350 euros can be paid in instalments.")
    model.will(calls(call("searchKnowledge", {"query": "xylophone"})), says("From 350 euros."))

    admin.chat().say("Can bills be paid in instalments?")

    assert "over 350 euros" in text_of(model.requests[-1], "tool")
