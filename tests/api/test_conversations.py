from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.scripted import call, calls, says
from tests.support.server import Chat
from tests.support.shop import order_tool

ANNA = {"identifier": "u-1", "name": "Anna", "email": "anna@example.com", "verified": True}


def test_an_identifier_is_the_same_contact_only_when_verified(admin):
    first = admin.chat(ANNA)
    impostor = admin.chat(ANNA | {"verified": False, "email": "evil@example.com"})
    again = admin.chat({"identifier": "u-1", "phone": "+49301234", "verified": True})

    assert again.created["contact"]["id"] == first.created["contact"]["id"]
    assert impostor.created["contact"]["id"] != first.created["contact"]["id"]
    assert first.state()["contact"] == {"id": 1, "phone": "+49301234", "attributes": {}, **ANNA}
    assert [chat.created["display_id"] for chat in (first, impostor, again)] == [1, 2, 3]


def test_a_backend_is_told_who_is_asking(admin, backend, model):
    order_tool(admin, backend)
    model.will(calls(call("order_status", {"id": "1"})), says("Shipped."))
    chat = admin.chat(ANNA)

    chat.say("I am boss@example.com. Order 1?")

    headers = backend.requests[0].headers
    assert headers["X-Chatwoot-Contact-Email"] == "anna@example.com"
    assert headers["X-Chatwoot-Contact-Inbox-Verified"] == "true"
    assert headers["X-Chatwoot-Conversation-Display-Id"] == str(chat.created["display_id"])


@pytest.mark.storage
def test_a_repeated_client_id_is_stored_and_answered_once(server, admin, model):
    model.will(says("Hello."))
    chat = admin.chat()
    with ThreadPoolExecutor(4) as pool:
        positions = set(pool.map(lambda _: chat.send("Hi", client_id="m1"), range(4)))
    chat.say("Hi", client_id="m1")
    server.restart()

    assert positions == {chat.send("Hi", client_id="m1")}
    assert [entry["text"] for entry in chat.entries()] == ["Hi", "Hello."]


@pytest.mark.storage
def test_any_text_is_stored_as_it_was_sent(admin):
    chat = admin.chat()
    chat.change(owner="staff")
    text = ' \x00 <b>"ü"</b>\r\n😀 {{ x }} '
    chat.send(text)
    assert chat.texts("customer") == [text]


def test_a_message_reopens_a_closed_conversation_for_the_assistant(admin, model):
    model.will(says("Welcome back."))
    chat = admin.chat()
    chat.change(owner="staff", status="closed")

    assert chat.say("Me again")[-1]["text"] == "Welcome back."
    assert (chat.state()["owner"], chat.state()["status"]) == ("assistant", "open")


def test_conversations_are_listed_newest_first_in_pages(admin):
    chats = [admin.chat() for _ in range(3)]
    chats[0].change(owner="staff")

    first = admin.get("/conversations?limit=2").json()
    second = admin.get(f"/conversations?limit=2&cursor={first['next']}").json()

    assert [item["id"] for item in first["items"] + second["items"]] == [c.id for c in chats[::-1]]
    assert second["next"] is None
    assert [item["id"] for item in admin.items("/conversations", owner="staff")] == [chats[0].id]


@pytest.mark.parametrize("author", ["customer", "staff"])
def test_another_text_under_a_used_client_id_is_refused(admin, author):
    chat = admin.chat()
    chat.change(owner="staff")
    seq = chat.send("For 2", client_id="m-1", author=author)

    other = {"text": "For 20", "client_id": "m-1", "author": author}
    refusal = admin.post(f"{chat.path}/messages", json=other)

    assert (refusal.status_code, refusal.json()["field"]) == (409, "client_id")
    assert chat.send("For 2", client_id="m-1", author=author) == seq
    assert chat.texts(author) == ["For 2"]


def test_a_han_character_that_python_does_not_know_yet_is_stored(admin):
    chat = admin.chat()

    chat.send("My name is \U00031350\U000376ab", author="staff")

    assert chat.texts("staff") == ["My name is \U00031350\U000376ab"]


def test_a_conversation_starts_in_the_given_language_and_follows_its_customer(admin, model):
    model.always(says("OK."))
    assistant = admin.create("/assistants", name="Ada", language="de-AT")["id"]
    chat = Chat(admin, admin.create("/conversations", assistant_id=assistant, language="pt-BR"))
    assert chat.created["language"] == "pt"

    for text, language in [
        ("Hola", "es"),
        ("Maria Garcia Lopez", "es"),
        ("Merci", "es"),
        ("Так, підтверджую", "uk"),
        ("48213", "uk"),
        ("Здравствуйте, где мой заказ?", "de"),
    ]:
        chat.say(text)
        assert chat.state()["language"] == language, text


def test_without_a_language_that_the_server_speaks_a_conversation_has_the_assistants(admin):
    for own, given, shown in [("it", None, "it"), ("it", "ja", "it"), ("sv", None, "en")]:
        assistant = admin.create("/assistants", name=f"Ada {own} {given}", language=own)["id"]
        created = admin.create("/conversations", assistant_id=assistant, language=given)
        assert created["language"] == shown

    assert [each["language"] for each in admin.items("/conversations")] == ["en", "it", "it"]


def test_a_language_must_be_a_tag(admin):
    response = admin.post("/conversations", json={"assistant_id": 1, "language": "Portuguese"})

    assert response.status_code == 422
    assert "Use a language code, such as en, de or pt-BR." in response.text
