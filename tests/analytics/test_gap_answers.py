"""Answering a gap through the API."""

import json
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.answers import NO_ANSWER, ask, from_the_search
from tests.support.embedder import ScriptedEmbedder
from tests.support.knowledge import add, found
from tests.support.loopback import json_answer
from tests.support.scripted import call, calls, says

pytestmark = pytest.mark.slow

QUESTION = "Do you have a vegan menu?"
ANSWER = "Yes, six dishes from 9 euros."
ANNA = {"name": "Anna Becker", "email": "anna@mail.example", "phone": "+49 171 2345678"}


@pytest.fixture
def assistant(admin, model):
    model.always(from_the_search)
    return admin.create("/assistants", name="Ada")["id"]


def the_gap(admin):
    (gap,) = admin.items("/gaps")
    return f"/gaps/{gap['id']}"


class TestWithAndWithoutAnEmbedder:
    @pytest.fixture(params=["keywords", "embedder"])
    def server_settings(self, request):
        with ScriptedEmbedder() as embedder:
            yield embedder.settings if request.param == "embedder" else {}

    def test_the_next_customer_gets_the_answer_in_any_wording(self, admin, assistant):
        assert ask(admin, QUESTION, assistant) == NO_ANSWER
        path, other = the_gap(admin), "Gibt es pflanzliche Gerichte?"

        def answer(_):
            return admin.post(f"{path}/answer", json={"text": ANSWER, "wordings": [other]})

        with ThreadPoolExecutor() as pool:
            first, *late = sorted(pool.map(answer, range(3)), key=lambda each: each.status_code)

        assert [each.status_code for each in (first, *late)] == [200, 409, 409]
        assert first.json()["searchable"]
        assert [ask(admin, each, assistant) for each in (other, QUESTION)] == [ANSWER, ANSWER]
        assert "pflanzliche" not in found(admin, QUESTION)
        (document,) = admin.items("/knowledge")
        assert (document["id"], document["title"]) == (first.json()["document_id"], QUESTION)
        assert admin.items("/gaps") == []
        assert admin.post(f"{path}/dismiss").status_code == 409


def test_no_personal_detail_reaches_the_knowledge_or_the_audit(admin, assistant, model, backend):
    add(admin, title="Imprint", text="Kestrel GmbH, Telefon 030 / 7654321")
    backend.answer = json_answer({"table_code": "KX7", "guest": {"name": "Björn Åberg"}})
    admin.create("/tools", slug="look", title="Look", description="x", endpoint_url=backend.url)
    model.will(calls(call("look", {})), says(NO_ANSWER))
    reply = "Hi Anna, yes! Bjorn has KX7. It is 9 €, see +49 30 7654321 or 0171 2345678.\nBest, Tom"
    asked = f"Hello, I'm Anna Becker, booking 48213. {QUESTION}"
    ask(admin, asked, assistant, ANNA, staff=["Let me check.", reply])
    path = the_gap(admin)

    draft = admin.get(f"{path}/draft").json()

    assert draft["text"] == "Yes! [NAME] has [NUMBER]. It is 9 €, see +49 30 7654321 or [PHONE]."
    assert draft["question"] == QUESTION
    for text in (draft["text"], " ", "a\0"):
        refused = admin.post(f"{path}/answer", json={"text": text})
        assert (refused.status_code, refused.json()["field"]) == (422, "text")
    as_curl_sends = {"Content-Type": "application/x-www-form-urlencoded"}
    body = json.dumps({"text": ANSWER})
    saved = admin.post(f"{path}/answer", content=body, headers=as_curl_sends).json()
    document = f"/knowledge/{saved['document_id']}"
    paths = (document, f"{document}/versions", "/audit", "/knowledge/search?q=vegan")
    kept = "".join(admin.get(each).text for each in paths)
    assert ANSWER in kept
    assert not [word for word in ("Anna", "Becker", "48213") if word in kept]


def test_an_answer_is_saved_as_it_was_sent(admin, console, assistant):
    texts = {
        "Is 030 7654321 your phone?": "Call Tom Baker on 030 7654321. Rose will mark it.",
        "How do I unsubscribe?": "Text STOP [NUMBER] to us [free], see [help](https://a.example).",
        "Which sizes exist?": "# Sizes\n\n```\n# S, M\n```",
        "When are you open?": "Hours\n=====\n\nDaily from **9**.",
    }
    # Longer than any ordinary heading.
    wordings = [f"Zebra number {n}, {'and so on ' * 9}" for n in range(10)]
    for question, text in texts.items():
        ask(admin, question, assistant, {"name": "Rose Will"}, staff=["No.\nBest, Tom Baker"])
        answer = {"text": text, "wordings": wordings}
        id = admin.post(f"{the_gap(admin)}/answer", json=answer).json()["id"]

        assert f">{text}<" in console.text(f"/gaps/{id}")
    passages = admin.get("/knowledge/search", params={"q": "zebra", "limit": 10}).json()["items"]
    assert len(passages) == len(texts)
    assert not [each for each in passages if "Zebra" in each["text"]]

    add(admin, title="Hours", text="# ?? Sundays\n\nThe kiosk is closed.")  # once an emoji
    assert "Sundays" in found(admin, "kiosk")


def test_words_that_nobody_has_seen_are_not_saved(admin, assistant):
    ask(admin, f"{QUESTION} I have diabetes.", assistant, staff=[ANSWER])
    for _ in range(2):
        ask(admin, QUESTION, assistant)

    id = admin.post(f"{the_gap(admin)}/answer", json={"text": ANSWER}).json()["document_id"]

    paths = (f"/knowledge/{id}", f"/knowledge/{id}/text", f"/knowledge/{id}/versions", "/audit")
    kept = "".join(admin.get(each).text for each in paths)
    assert [each in kept for each in (QUESTION, ANSWER, "diabetes")] == [True, True, False]


def test_the_drafts_question_is_in_the_language_of_the_reply(admin, assistant):
    english = "Do you have the Kestrel X200 Carbon Gravel Pro?"
    ask(admin, english, assistant)
    reply = "Yes, we have it in all of our shops, and you can try it there."
    ask(admin, "Haben Sie auch das Kestrel X200 Carbon Gravel Pro?", assistant, staff=[reply])

    assert admin.get(f"{the_gap(admin)}/draft").json()["question"] == english


def test_an_answer_that_fails_again_is_changed_and_not_doubled(admin, assistant, model):
    other = admin.create("/assistants", name="Bea")["id"]
    add(admin, text="Staff park at the back.", assistant_ids=[other])
    ask(admin, QUESTION, assistant)
    path = the_gap(admin)
    id = admin.post(f"{path}/answer", json={"text": ANSWER}).json()["document_id"]
    assert admin.get(f"/knowledge/{id}").json()["assistant_ids"] == [assistant]

    assert (
        ask(admin, "Do you have a vegan menu today?", other, staff=["Only on Fridays."])
        == NO_ANSWER
    )

    assert the_gap(admin) == path
    assert admin.get(f"{path}/draft").json()["text"] == f"{ANSWER}\n\nOnly on Fridays."
    assert admin.post(f"{path}/answer", json={"text": "On Fridays."}).json()["document_id"] == id
    assert [ask(admin, QUESTION, each) for each in (assistant, other)] == ["On Fridays."] * 2
    assert len(admin.items(f"/knowledge/{id}/versions")) == 2


def test_only_its_own_admins_close_a_gap(server, admin, assistant):
    ask(admin, QUESTION, assistant)
    path = the_gap(admin)
    stranger = server.client("admin", server.add_account("boss@other.example")[0])
    for client, status in ((server.client("operator"), 403), (stranger, 404)):
        for action in ("answer", "dismiss", "reopen"):
            assert client.post(f"{path}/{action}", json={"text": ANSWER}).status_code == status
        assert client.get(f"{path}/draft").status_code == status

    assert admin.post(f"{path}/dismiss").json()["status"] == "dismissed"
    assert admin.items("/gaps") == admin.items("/knowledge") == []
    assert admin.post(f"{path}/reopen").json()["status"] == "open"
    assert [e["event"] for e in admin.items("/audit")[:2]] == [
        "gap.reopened",
        "gap.dismissed",
    ]
