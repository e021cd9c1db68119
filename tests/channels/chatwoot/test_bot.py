import pytest

from tests.channels.chatwoot.fake import AGENT, TOKEN
from tests.support.console import MARKUP, Console
from tests.support.loopback import Answer, json_answer
from tests.support.scripted import call, calls, fails, says
from tests.support.server import eventually, the_chat
from tests.support.shop import order_tool


def ask(chatwoot, model, question, *steps, answer="Done."):
    before = len(chatwoot.shown())
    model.will(*steps, says(answer))
    chatwoot.say(question)
    return eventually(lambda: chatwoot.shown()[before:])[0].text


def test_a_handoff_opens_it_there_and_pending_wakes_us(chatwoot, admin, model, console):
    model.will(calls(call("turnOffAiMode", {"reason": "Refund", "summary": "Wants 20 back."})))
    chatwoot.say("My money")
    eventually(chatwoot.shown)
    assert chatwoot.toggles == ["open"]
    assert ["Wants 20 back." in m["content"] for m in chatwoot.messages if m["private"]] == [True]

    chatwoot.say("Hello?")
    model.will(says("Back again."))
    chatwoot.deliver(chatwoot.change("pending"))
    eventually(lambda: chatwoot.shown()[-1].text == "Back again.")

    chat = the_chat(admin)
    chatwoot.deliver(chatwoot.change("open"))
    console.submit(f"/inbox/{chat.id}/hand-back")
    eventually(lambda: chatwoot.toggles == ["open", "pending"])
    chatwoot.deliver(chatwoot.change("resolved"))
    assert chat.state()["status"] == "closed"
    chatwoot.status = "pending"
    assert ask(chatwoot, model, "One more thing") == "Done."


def test_a_persons_public_reply_silences_us_though_it_stays_pending(chatwoot, admin, model):
    ask(chatwoot, model, "Hello")
    by_anna = {"message_type": "outgoing", "sender": AGENT}
    chatwoot.deliver(chatwoot.message("A secret", private=True, **by_anna))
    chatwoot.deliver(chatwoot.message("Rate us", message_type="template"), {"event": "other"})
    assert the_chat(admin).state()["owner"] == "assistant"

    chatwoot.deliver(chatwoot.message("Anna here", **by_anna), chatwoot.message("Thanks"))

    chat = the_chat(admin)
    assert chat.state()["owner"] == "staff"
    assert (chat.texts("staff"), chat.texts("customer")) == (["Anna here"], ["Hello", "Thanks"])


def test_the_newest_status_wins_in_whatever_order_events_come(chatwoot, admin, model):
    late_question, opened = chatwoot.message("Hello"), chatwoot.change("open")
    chatwoot.deliver(opened, late_question)
    chat = the_chat(admin)
    assert chat.state()["owner"] == "staff"

    late_reply = chatwoot.message("Anna here", message_type="outgoing", sender=AGENT)
    model.will(says("Awake."))
    chatwoot.deliver(chatwoot.change("pending"))
    eventually(chatwoot.shown)
    chatwoot.deliver(late_reply, opened)
    assert chat.state()["owner"] == "assistant"

    chatwoot.status = "open"
    chatwoot.say("Its event was lost")
    assert chat.state()["owner"] == "staff"
    chatwoot.deliver(*reversed([chatwoot.message("Bye"), chatwoot.change("resolved")]))
    assert chat.state()["status"] == "closed"
    assert (len(chatwoot.shown()), chatwoot.toggles) == (1, [])


def test_tools_get_chatwoots_ids_and_only_what_is_proven(chatwoot, admin, backend, model, path):
    def headers_of_a_call():
        chatwoot.display_id += 1
        chatwoot.link_id += 1
        ask(chatwoot, model, "Order 7?", calls(call("order_status", {"id": "7"})))
        return {k.removeprefix("X-Chatwoot-"): v for k, v in backend.requests[-1].headers.items()}

    order_tool(admin, backend)
    chatwoot.contact |= {"identifier": "u1", "email": "kim@example.com", "name": "K\n" * 200}
    chatwoot.verified = True
    proven = headers_of_a_call()
    admin.patch(path, json={"config": {"trust_claimed_details": True}})
    trusted = headers_of_a_call()
    chatwoot.verified = False
    claimed = headers_of_a_call()

    ids = ("Account-Id", "Conversation-Display-Id", "Contact-Id", "Contact-Inbox-Id")
    assert [proven[name] for name in ids] == ["3", "42", "55", "78"]
    assert not {"Conversation-Id", "Contact-Email"} & proven.keys()
    assert proven["X-Deskhand-Contact-Identifier"] == "u1"
    assert trusted["Contact-Email"] == "kim@example.com"
    assert [h["Contact-Inbox-Verified"] for h in (proven, claimed)] == ["true", "false"]
    assert "X-Deskhand-Contact-Identifier" not in claimed
    contacts = [each["contact"] for each in admin.items("/conversations")]
    assert len({each["id"] for each in contacts if each["verified"]}) == 1
    assert len({each["id"] for each in contacts}) == 2


def test_liquid_in_a_reply_stays_text(chatwoot, model):
    text = "{{ agent.email }} {% if x %}y{% endif %} `{{ code }}` `{% endraw %}{{ agent.email }}`"

    shown = ask(chatwoot, model, "Say it", answer=text)

    assert shown == text.replace("`", "")
    assert "`{{ code }}`" in chatwoot.messages[-1]["content"]


def test_a_file_is_fetched_hop_by_hop_without_the_token(chatwoot, admin, backend, model):
    def storage(request):
        onward = {"/a": "/b.pdf", "/elsewhere": f"http://localhost:{backend.port}/unlisted"}
        if request.path in onward:
            return Answer(302, headers={"Location": onward[request.path]})
        return Answer(200, b"%PDF", {"Content-Type": "application/pdf"})

    backend.answer = storage
    model.will(says("Thanks."))
    files = [{"file_type": "file", "data_url": backend.url + at} for at in ("/a", "/elsewhere")]
    chatwoot.deliver(chatwoot.message("See these", attachments=files))
    eventually(lambda: len(chatwoot.shown()) == 2)

    assert "could not receive" in chatwoot.shown()[0].text
    assert [request.path for request in backend.requests] == ["/a", "/b.pdf", "/elsewhere"]
    assert not any(TOKEN in str(request.headers) for request in backend.requests)
    assert len(the_chat(admin).entries("message")[0]["attachments"]) == 1


def test_an_old_signature_is_refused_and_none_is_needed_without_a_secret(chatwoot, console, path):
    assert chatwoot.post({}, age=600) == 401
    form = {"assistant_id": chatwoot.channel["assistant_id"], "remove.secret": "on"}
    console.submit(path, form | {"config.base_url": f"{chatwoot.server.url}/app/accounts/3"})

    assert chatwoot.post({}, secret="another") == 200


def test_a_check_tells_a_bots_token_from_others(chatwoot, admin, console, path):
    assert admin.post(f"{path}/check").json()["known_as"] == chatwoot.host
    assert "Connected" in console.text("/channels")

    admin.patch(path, json={"config": {"access_token": "wrong"}})
    console.submit(f"{path}/check")
    assert "refused the access token" in console.text(path)

    chatwoot.server.answer = json_answer({"email": "anna@example.com"})
    assert "person's token" in admin.post(f"{path}/check").json()["problem"]


def test_only_admins_get_the_webhook_url(server, chatwoot, console, path):
    url = chatwoot.channel["webhook_url"]
    assert url in console.text(path)
    assert "DESKHAND_PUBLIC_URL" in console.text(path)
    with Console(server, "operator") as operator, server.client("operator") as api:
        assert url not in operator.text(path) + api.get(path).text + api.get("/channels").text
        assert api.post(f"{path}/check").status_code == 403


def test_a_token_does_not_follow_a_changed_address_unasked(admin, backend, path):
    def refused_field(**config):
        return admin.patch(path, json={"config": config}).json().get("field")

    assert refused_field(base_url=f"http://localhost:{backend.port}") == "config.base_url"
    assert refused_field(base_url=backend.url) == "config.access_token"
    assert not backend.requests
    assert refused_field(base_url=backend.url, access_token="another") is None


@pytest.mark.full
def test_staff_see_the_channel_and_a_delivery_in_trouble(chatwoot, admin, model, page, path):
    admin.patch(path, json={"name": MARKUP})
    page.goto(f"/console{path}")
    page.get_by_role("button", name="Check now").click()
    page.get_by_text("The connection works.").wait_for()

    chatwoot.go_down()
    model.will(says("Hello."))
    chatwoot.say("Hi")
    page.goto(f"/console/inbox/{the_chat(admin).id}")
    page.get_by_text(MARKUP).wait_for()
    page.get_by_text("Not yet delivered").wait_for()
    chatwoot.recover()
    page.get_by_text("Not yet delivered").wait_for(state="detached")


@pytest.mark.slow
def test_after_an_outage_of_the_model_it_is_pending_again(chatwoot, admin, model):
    model.always(fails(503))
    chatwoot.say("Hello")
    eventually(chatwoot.shown)
    assert ask(chatwoot, model, "Anyone?") == "Done."
    assert (chatwoot.toggles, the_chat(admin).state()["owner"]) == (
        ["open", "pending"],
        "assistant",
    )


@pytest.mark.slow
def test_a_persons_private_note_keeps_us_from_coming_back(chatwoot, admin, model):
    model.always(fails(503))
    chatwoot.say("Hello")
    eventually(chatwoot.shown)
    chatwoot.deliver(chatwoot.message("Mine", private=True, message_type="outgoing", sender=AGENT))
    model.always(says("Back."))
    assert [entry["text"] for entry in the_chat(admin).say("Anyone?")] == ["Anyone?"]
