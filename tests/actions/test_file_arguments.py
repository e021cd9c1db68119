"""A tool sends a customer's file on, and Starlette's parser reads what the backend got."""

import hmac
import json

import pytest

from tests.support.documents import pdf, png
from tests.support.forms import parse_form
from tests.support.loopback import json_answer
from tests.support.scripted import call, calls, says
from tests.support.server import eventually
from tests.support.shop import decide, keys, of_kind, text_of
from tests.support.vision import chat_with, files_in, phone_photo

# No reader is started for a recording, which keeps these tests quick.
NOISE, RATTLE = ((f"{name}.mp3", b"ID3\0" + name.encode()) for name in ("noise", "rattle"))
ORDER, PHOTO = {"name": "order"}, {"name": "photo", "type": "file"}


def claim(backend, **fields):
    return {
        "title": "Report damage",
        "slug": "claim",
        "description": "Use when an order arrived damaged.",
        "http_method": "POST",
        "endpoint_url": f"{backend.url}/claims",
        "body_format": "multipart",
        "send_chat_id": False,
        "param_schema": [ORDER, PHOTO],
    } | fields


def claims(photo, **more):
    return calls(call("claim", {"order": "A-1", "photo": photo} | more))


@pytest.mark.slow
def test_a_confirmed_claim_carries_the_original_files_and_people_see_their_names(
    admin, backend, model
):
    parameters = [
        ORDER,
        PHOTO,
        {"name": "papers", "type": "files"},
        {"name": "box", "type": "object"},
    ]
    tool = claim(backend, param_schema=parameters, secret="s3cret", body_secrets={"key": "k3y"})
    tool |= {"headers": {"Content-Type": "multipart/form-data"}}
    tool |= {"placement": {"papers": {"in": "body", "name": "claim[papers][]"}}}
    admin.create(
        "/tools", **tool, receipt_template="Got {{ arguments.photo }} and {{ arguments.papers }}."
    )
    photo, invoice, order = phone_photo(size=(40, 30)), pdf(["RE-1"]), 'A-1 "ü"\r\n--x 100%25'

    def pick(request):
        first, *others = (file["id"] for file in files_in(request))
        return claims(first, papers=others, order=order, box={"wet": True})

    model.will(pick, says("I am sorry."))
    chat = admin.chat()
    chat_with(chat, "It is broken.", ("Коробка 1.jpg", photo), ("invoice.pdf", invoice), NOISE)
    chat.say("yes")

    [sent] = backend.requests
    assert parse_form(sent) == [
        ("key", "k3y"),
        ("order", order),
        ("box", '{"wet":true}'),
        ("photo", ("Коробка 1.jpg", "image/jpeg", photo)),
        ("claim[papers][]", ("invoice.pdf", "application/pdf", invoice)),
        ("claim[papers][]", ("noise.mp3", "audio/mpeg", NOISE[1])),
    ]
    assert sent.headers["X-Signature"][7:] == hmac.new(b"s3cret", sent.body, "sha256").hexdigest()
    question, receipt = chat.texts("system")
    assert "Photo: Коробка 1.jpg\nPapers: invoice.pdf, noise.mp3\n" in question
    assert receipt == "Got Коробка 1.jpg and invoice.pdf, noise.mp3."
    trace = admin.get(f"/calls/{admin.items('/calls')[0]['id']}").json()
    assert trace["arguments"]["photo"] == "Коробка 1.jpg"
    assert f"[{len(photo)} bytes]" in json.dumps(trace)
    assert not any(each in json.dumps(trace) for each in ("k3y", "file_1", "JFIF"))


def test_only_a_file_that_the_customer_sent_here_can_be_named(admin, backend, model):
    admin.create("/tools", **claim(backend, approval="none", grounded=["photo"]))
    model.will(says("Thanks."))
    elsewhere = chat_with(admin.chat(), "Listen.", RATTLE)[0]["attachments"][0]["url"]
    chat = admin.chat(max_steps=10)
    model.will(claims("file_1_1"), says("Please attach it."))
    assert "attached no file yet" in of_kind(chat.say("It is broken."), "tool_result", "text")[0]
    assert "file_1_1" not in " ".join(chat.texts("system"))

    staffs = {"data": {"author": "staff"}, "files": {"file": ("label.png", png())}}
    seq = admin.post(f"{chat.path}/messages", **staffs).json()["seq"]
    chat.change(owner="assistant")
    wrong = [f"file_{seq}_1", "label.png", "rattle.mp3", elsewhere, "file_0_1", "file_999_1"]
    model.will(*map(claims, wrong), claims("noise.mp3"), says("Done."))
    entries = chat_with(chat, "Here.", NOISE)

    assert of_kind(entries, "tool_result", "outcome") == [*["invalid"] * len(wrong), "ok"]
    assert '_1":"noise.mp3"}' in text_of(model.requests[-1], "tool")
    assert [dict(parse_form(each))["photo"][2] for each in backend.requests] == [NOISE[1]]


def test_a_rule_judges_the_file(admin, backend, model):
    rule = {
        "require": 'arguments.photo.content_type.startsWith("image/")',
        "message": "A photo, please.",
    }
    admin.create("/tools", **claim(backend, rules=[rule]))
    model.will(claims("file_1_1"), says("I need a photo."))
    entries = chat_with(admin.chat(), "It is broken.", NOISE)
    assert "A photo, please." in of_kind(entries, "tool_result", "text")[0]
    assert backend.requests == []


def test_staff_approve_and_resend_the_very_same_request(admin, backend, model):
    tool = admin.create("/tools", **claim(backend, approval="staff"))
    chat = admin.chat()
    model.will(claims("file_1_1")).always(says("Hm."))
    chat_with(chat, "It is broken.", NOISE)
    chat_with(chat, "Also this.", (NOISE[0], RATTLE[1]))
    admin.patch(f"/tools/{tool['id']}", json={"description": "For damage."}).raise_for_status()
    [approval] = admin.items("/approvals", status="pending")
    assert "Photo: noise.mp3" in approval["summary"]

    backend.answer = json_answer({}, 504)
    decide(admin, approval).raise_for_status()
    [action] = eventually(lambda: admin.items("/actions", outcome="unknown"))
    backend.answer = json_answer({})
    admin.post(f"/actions/{action['id']}", json={"resolution": "resend"}).raise_for_status()
    eventually(lambda: admin.items("/actions", outcome="ok"))

    first, second = backend.requests
    assert (first.body, len(set(keys(backend)))) == (second.body, 1)
    assert dict(parse_form(second))["photo"][2] == NOISE[1]


def test_a_write_is_the_same_if_its_file_is_and_not_if_only_the_id_is(admin, backend, model):
    admin.create("/tools", **claim(backend, approval="none"))
    ada = {"identifier": "ada", "verified": True}
    model.will(*[claims("file_1_1"), says("Done.")] * 2, claims("file_1_2"))
    chat_with(admin.chat(ada), "It is broken.", NOISE)
    chat_with(admin.chat(ada), "This too.", (NOISE[0], RATTLE[1]))
    again = chat_with(admin.chat(ada), "It is broken.", RATTLE, NOISE)
    assert len(set(keys(backend))) == len(backend.requests) == 2
    assert of_kind(again, "approval", "status") == ["pending"]


def test_a_file_that_could_not_be_sent_is_refused_on_saving(admin, backend):
    file = {"type": "string", "format": "file"}
    nested = {"properties": {"box": {"type": "object", "properties": {"photo": file}}}}
    for fields, cause in [
        ({"body_format": "json"}, "Choose a multipart form"),
        ({"http_method": "GET"}, "no body"),
        ({"http_method": "DELETE"}, "a field of the body"),
        ({"send_arguments": False}, "a field of the body"),
        ({"placement": {"photo": {"in": "query"}}}, "a field of the body"),
        ({"endpoint_url": backend.url + "/{{ photo }}"}, "in the URL"),
        ({"bound": {"photo": "contact.email"}}, "only the model"),
        ({"trigger": "conversation_end"}, "only the model"),
        ({"request_template": '{"a": {{ order }}}'}, "Remove it to send a form"),
        ({"param_schema": None, "parameters": nested}, "part of an object"),
    ]:
        response = admin.post("/tools", json=claim(backend, **fields))
        assert (response.status_code, cause in response.text) == (422, True), response.text


@pytest.mark.parametrize("format", ["file", "binary"])
def test_the_connection_test_sends_sample_files(admin, backend, format):
    files = {"type": "array", "items": {"type": "string", "format": format}}
    tool = claim(backend, param_schema=None, parameters={"properties": {"photos": files}})
    arguments = {"photos": ["a.jpg", "b.pdf", "../c"]}
    report = admin.post("/tools/test", json={"tool": tool, "arguments": arguments}).json()
    assert report["ok"], report
    assert [file[:2] for _, file in parse_form(backend.requests[-1])] == [
        ("a.jpg", "image/jpeg"),
        ("b.pdf", "application/pdf"),
        ("c", "image/png"),
    ]
    assert admin.post("/tools/test", json={"tool": tool}).json()["ok"]
    assert parse_form(backend.requests[-1]) == []


@pytest.mark.parametrize("format", ["file", "binary"])
def test_outside_a_form_these_formats_are_texts(admin, backend, model, format):
    schema = {"properties": {"order": {}, "photo": {"type": "string", "format": format}}}
    tool = claim(backend, param_schema=None, parameters=schema, body_format="json", approval="none")
    saved = admin.create("/tools", **tool)
    admin.patch(f"/tools/{saved['id']}", json={"title": "Claim"}).raise_for_status()
    model.will(claims("docs/a.png"), says("Done."))

    admin.chat().say("It is broken.")

    assert backend.requests[0].json == {"order": "A-1", "photo": "docs/a.png"}
    assert ("Choose a multipart form" in str(saved["warnings"])) == (format == "file")
