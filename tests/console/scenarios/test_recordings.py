"""A recording fails after an edit that changes what happens, and after nothing else."""

import base64
import hashlib
import re

import pytest

from deskhand.operations.key_rotation import rotate_key
from deskhand.scenarios.store import read_one
from tests.support import knowledge
from tests.support.console import MARKUP, Console
from tests.support.documents import png
from tests.support.loopback import json_answer
from tests.support.mcp_shop import McpShop
from tests.support.process import run_deskhand
from tests.support.scenarios import accept, add, environment, recorded, run_all, words
from tests.support.scripted import call, calls, says
from tests.support.server import eventually
from tests.support.shop import booking_tool, direct_booking_tool, order_tool
from tests.support.vision import chat_with

# Runs use a SQLite sandbox on either database. The files beside this one record on PostgreSQL.
pytestmark = [pytest.mark.slow, pytest.mark.sqlite]

GRETA = {"name": "Greta Öberg", "identifier": "K-7781", "email": "g@real.se", "verified": True}
LOOK_UP = [calls(call("order_status", {"id": "A1"})), says("Shipped.")]
BOOK = [calls(call("book", {"guests": 4})), says("Booked.")]
SEARCH = [calls(call("searchKnowledge", {"query": "parking"})), says("It is free.")]
BEARER = {"auth_type": "bearer", "auth_config": {"token": "hunter2"}}
OAUTH = {"token_url": "/token", "client_id": "shop", "client_secret": "first-secret"}


@pytest.fixture
def record(admin, console, model):
    """Has a conversation and records it. Gives a function that runs all with the same steps."""

    def recording(steps, contact=None):
        model.will(*steps)
        chat = admin.chat(contact)
        chat.say("Please")

        def run(again=steps):
            model.will(*again)
            return run_all(console)

        run.source, run.chat = recorded(console, chat), chat
        return run

    return recording


def edit(admin, tool, **changes):
    response = admin.patch(f"/tools/{tool['id']}", json=changes)
    assert response.status_code == 200, response.text


def test_each_edit_of_a_read_fails_until_it_is_undone(admin, backend, record):
    fields = {"headers": {"X-Version": "1"}, "response_template": "It is {{ response.state }}."}
    tool = order_tool(admin, backend, **BEARER, **fields)
    backend.answer = json_answer({"state": "shipped"})
    run, url = record(LOOK_UP), tool["endpoint_url"]

    for changes, shown in [
        ({"endpoint_url": url.replace("orders", "ordres")}, "/ordres/A1"),
        ({"endpoint_url": "https://api.example.com/orders/{{ id }}"}, "another address"),
        ({"endpoint_url": url + "?lang=de"}, "A1?lang=de"),
        ({"http_method": "POST", "read_only": True}, "Expected GET What happened POST"),
        ({"auth_config": {"token": "hunter3"}}, "auth_config.token: another value"),
        ({"auth_type": "none", "auth_config": {}}, "Authorization: [redacted] What happened (no"),
        ({"headers": {"X-Version": "2"}}, "headers.x-version: another value"),
        ({"send_context": False}, "other headers"),
        (
            {"response_template": "It is {{ response.status }}."},
            "It is shipped. What happened It is .",
        ),
        ({"response_template": None}, '{"state":"shipped"}'),
        ({"response_template": "{{ 1 | divided_by: 0 }}"}, "Expected OK What happened Failed"),
        ({"approval": "customer"}, "Expected Nobody What happened Customer"),
    ]:
        edit(admin, tool, **changes)
        page = words(run())
        assert "0 of 1 passed" in page, changes
        assert shown in page
        assert "hunter" not in page
        edit(admin, tool, **{name: tool[name] for name in changes})

    assert "1 of 1 passed" in run()
    assert len(backend.requests) == 1


def test_each_edit_of_a_write_fails(admin, backend, record):
    template = '{"n": {{ guests }}, "for": "{{ who }}"}'
    fields = {"bound": {"who": "contact.id"}, "secret": "hush", "receipt_template": "Booked."}
    tool = direct_booking_tool(admin, backend, request_template=template, **fields)
    run = record(BOOK)

    for changes, shown in [
        ({"request_template": template.replace("{{ guests }}", '"{{ guests }}"')}, '"n":"4"'),
        ({"bound": {"who": "conversation.display_id"}}, "another body"),
        ({"secret": "hash"}, "secret: another value"),
        ({"read_only": True}, "Idempotency-Key"),
        ({"receipt_template": "Done."}, "another receipt"),
    ]:
        edit(admin, tool, **changes)
        assert shown in words(run())
        edit(admin, tool, **{name: tool[name] for name in changes})

    edit(admin, tool, approval="staff")
    assert "Expected Nobody What happened Staff" in words(run(BOOK[:1]))


def test_ids_keys_clocks_and_stand_ins_leave_it_green(admin, backend, record):
    template = """{"at": "{{ 'now' | date: '%H:%M:%S.%f' }}", "chat": "{{ chatId }}",
        "to": "{{ mail | base64_encode }}", "who": "{{ name | upcase }}",
        "n": {{ guests }}, "number": {{ number }}}"""
    bound = {"mail": "contact.email", "name": "contact.name", "number": "conversation.display_id"}
    direct_booking_tool(
        admin,
        backend,
        request_template=template,
        response_template="{{ response.name | slice: 0, 4 }} {{ 'now' | date: '%f' }}",
        bound=bound,
        send_chat_id=True,
        secret="hush",
    )
    backend.answer = json_answer({"name": "Greta Öberg", "price": 1e-7, "<<": {"no": "0123"}})
    admin.chat()

    run = record(BOOK, GRETA)

    assert not re.search("gret|berg|7781|real.se", run.source, re.I)
    assert base64.b64encode(b"g@real.se").decode() not in run.source
    assert run.chat.id not in run.source
    assert ["1 of 1 passed" in run() for _ in range(2)] == [True, True]


def test_the_models_spelling_and_order_are_no_edit_but_another_value_is(admin, backend, record):
    schema = [{"name": n, "type": "string", "description": n, "required": False} for n in "abc"]
    order_tool(admin, backend, endpoint_url=backend.url + "/find", param_schema=schema)

    def steps(**arguments):
        return calls(call("order_status", arguments)), says("Found.")

    run = record(steps(a="Blue mug", b="2"))

    assert "1 of 1 passed" in run(steps(b="2", a="blue mug"))
    assert "c=all" in words(run(steps(a="Blue mug", b="2", c="all")))


def test_no_secret_is_stored_or_can_be_guessed(server, admin, backend, model, record):
    url = backend.url + "/hook/T0aB1cD2eF3gH4iJ5k?api_key=url-key-1"
    template = '{"n": {{ guests }}, "password": "in-template"}'
    fields = {"endpoint_url": url, "request_template": template, "headers": {"X-Shop": "north"}}
    fields["body_secrets"] = {"pin": "in-body"}
    tool = direct_booking_tool(admin, backend, **BEARER, **fields)

    run = record(BOOK)

    assert not re.search("hunter2|T0aB|url-key|in-template|north|in-body", run.source)
    assert hashlib.sha256(b"hunter2").hexdigest()[:8] not in run.source
    for name, old, new in [
        ("endpoint_url", "T0aB", "T0aC"),
        ("endpoint_url", "url-key-1", "url-key-2"),
        ("request_template", "in-template", "in-another"),
    ]:
        edit(admin, tool, **fields | {name: fields[name].replace(old, new)})
        page = run()
        assert "A credential or a fixed header of book has changed." in page
        assert new not in page
    # The same credential in another account has another fingerprint.
    other, their_admin = server.add_account("a@other.example")
    their_admin.create("/assistants", name="Bo")
    direct_booking_tool(their_admin, backend, **BEARER, trigger="conversation_end", param_schema=[])
    chat = their_admin.chat()
    model.will(says("Hi."))
    chat.say("Hello")
    with Console(server, account_id=other) as theirs:
        (ending,) = read_one(recorded(theirs, chat)).at_end
    assert ending.credentials["auth_config.token"].partition("-")[2] not in run.source


def test_oauth2_counts_without_a_token_being_fetched(admin, backend, record):
    config = OAUTH | {"token_url": backend.url + "/token"}
    tool = order_tool(admin, backend, auth_type="oauth2", auth_config=config)
    backend.answer = json_answer({"access_token": "t-123456", "token_type": "Bearer"})
    run = record(LOOK_UP)
    assert "1 of 1 passed" in run()

    edit(admin, tool, auth_config=config | {"client_secret": "second-secret"})

    assert "auth_config.client_secret: another value" in words(run())
    assert len(backend.requests) == 2


def test_an_edit_between_the_conversation_and_its_recording_counts(admin, backend, console, record):
    tool = order_tool(admin, backend, response_template="It is {{ response.state }}.")
    backend.answer = json_answer({"state": "shipped"})
    run = record(LOOK_UP, GRETA)
    edit(admin, tool, description="Finds orders.", slug="find")
    assert "tool: find" in recorded(console, run.chat)
    assert "2 of 2 passed" in run([calls(call("find", {"id": "A1"})), says("Shipped.")] * 2)

    edit(admin, tool, endpoint_url=backend.url + "/x/{{ id }}", response_template="Gone.")
    (sent,) = read_one(recorded(console, run.chat)).conversation[0].expect.calls

    assert (sent.request.url, sent.model_sees) == (backend.url + "/orders/A1", "It is shipped.")


def test_a_long_answer_still_feeds_its_template(admin, backend, record):
    tool = order_tool(admin, backend, response_template="It is {{ response.state }}.")
    backend.answer = json_answer({"state": "shipped", "log": [{"step": "x" * 50}] * 1000})
    run = record(LOOK_UP)
    assert "1 of 1 passed" in run()

    edit(admin, tool, response_template="It is {{ response.status }}.")

    assert "Expected It is shipped." in words(run())


LONG = {"lines": [{"sku": f"S{n}", "text": "x" * 80} for n in range(400)], "state": "shipped"}


def test_what_the_model_saw_of_a_cut_answer_is_played_back(admin, backend, console, model, record):
    tool = order_tool(admin, backend, response_template="It is {{ response.state }}.")
    backend.answer = json_answer(LONG)
    run = record(LOOK_UP)
    assert "model_sees: It is shipped." in run.source
    edit(admin, tool, description="Finds orders.")
    page = words(run())
    assert "1 of 1 passed" in page
    assert "The canned answer of order_status is not the real one" in page
    assert "It is shipped." in model.requests[-1]["messages"][-1]["content"]

    edit(admin, tool, response_template="It is {{ response.staet }}.")

    page = run()
    assert "The response template of order_status has changed." in page
    accept(console, page)
    assert "1 of 1 passed" in run()
    console.submit("/scenarios/1/delete")
    recorded(console, run.chat)  # after the edit
    assert "The response template of order_status has changed." in run()


def test_a_cut_answer_keeps_its_outcome_and_its_receipt_counts(admin, backend, record):
    tool = direct_booking_tool(admin, backend, receipt_template="Table {{ response.state }}")
    backend.answer = json_answer(LONG | {"success": False, "error": "full"})
    run = record(BOOK)
    page = words(run())
    assert "1 of 1 passed" in page
    assert "Result failed:" in page

    edit(admin, tool, receipt_template="Table {{ response.staet }}")

    assert "The receipt template of book has changed." in run()


def test_a_template_that_reads_a_masked_detail_counts(admin, backend, record):
    template = "{% if response.email contains '@real.se' %}VIP{% endif %} {{ response.n }}"
    tool = order_tool(admin, backend, response_template=template)
    backend.answer = json_answer({"email": "g@real.se", "n": 1})
    run = record(LOOK_UP, GRETA)
    assert "model_sees: VIP 1" in run.source
    assert "g@real.se" not in run.source
    assert "1 of 1 passed" in run()

    edit(admin, tool, response_template=template.replace("email", "mail"))

    assert "0 of 1 passed" in run()


def test_an_edit_that_gives_the_same_of_a_whole_answer_stays_green(admin, backend, record):
    tool = order_tool(admin, backend, response_template="For {{ response.email }}")
    backend.answer = json_answer({"email": "g@real.se"})
    run = record(LOOK_UP, GRETA)

    edit(admin, tool, response_template="For {{ r.email }}")

    assert "1 of 1 passed" in run()


def test_a_read_that_is_no_longer_refused_fails(admin, backend, record):
    tool = order_tool(admin, backend, requires_verified=True)
    run = record(LOOK_UP)
    assert "1 of 1 passed" in run()

    edit(admin, tool, requires_verified=False)

    assert "Expected no call of order_status" in words(run())


def test_a_request_that_waits_for_staff_counts(admin, backend, record):
    tool = booking_tool(admin, backend, approval="staff")
    run = record(BOOK[:1])

    edit(admin, tool, endpoint_url=backend.url + "/elsewhere")

    assert "/elsewhere" in words(run())


@pytest.mark.parametrize("closed", [False, True])
def test_triggers_count(admin, backend, console, model, record, closed):
    common = {"param_schema": [], "bound": {"mail": "contact.email"}}
    start = order_tool(
        admin, backend, trigger="conversation_start", endpoint_url=backend.url + "/who", **common
    )
    end = booking_tool(admin, backend, trigger="conversation_end", **common)
    backend.answer = json_answer({"plan": "gold"})
    run = record([says("Hello.")], GRETA)
    if closed:
        console.submit("/scenarios/1/delete")
        run.chat.change(status="closed")
        eventually(lambda: len(run.chat.entries("tool_result")) == 2)
        recorded(console, run.chat)
    assert "1 of 1 passed" in run([says("Other words.")])

    for tool, changes, shown in [
        (start, {"response_template": "None."}, "another result of order_status"),
        (start, {"enabled": False}, "when the conversation starts. Expected order_status"),
        (end, {"endpoint_url": backend.url + "/crm"}, "book goes to another address"),
        (end, {"enabled": False}, "when the conversation ends. Expected book"),
    ]:
        edit(admin, tool, **changes)
        assert shown in words(run())
        edit(admin, tool, **{name: tool[name] for name in changes})

    admin.delete(f"/tools/{start['id']}")
    booking_tool(admin, backend, slug="archive", trigger="conversation_end", param_schema=[])
    page = run()
    assert "What happened archive" in words(page)
    accept(console, page)
    assert "1 of 1 passed" in run()
    assert len(backend.requests) == 1 + closed


class TestMcp:
    @pytest.fixture
    def shop(self):
        with McpShop() as running:
            yield running

    @pytest.fixture
    def server_settings(self, shop):
        return {"allow_hosts": shop.host}

    @pytest.mark.parametrize(("number", "outcome"), [("7", "ok"), ("0", "failed")])
    def test_its_tools_count(self, admin, shop, record, number, outcome):
        [tool] = admin.create("/mcp/tools", **shop.access, tools=[{"name": "orders.find"}])["items"]
        edit(admin, tool, read_only=True, approval="none")
        run = record([calls(call("orders_find", {"number": number})), says("Well.")])

        (sent,) = read_one(run.source).conversation[0].expect.calls
        (result,) = run.chat.entries("tool_result")
        assert (sent.outcome, sent.model_sees) == (outcome, result["text"])
        assert "1 of 1 passed" in run()
        edit(admin, tool, description="Finds it.")
        edit(admin, tool, auth_config={"token": "other"}, mcp=tool["mcp"] | {"name": "orders.get"})
        page = words(run())
        assert "auth_config.token: another value" in page
        assert '"name":"orders.get"' in page
        assert len(shop.calls) == 1


def test_the_source_of_an_answer_counts(admin, console, record):
    parking = knowledge.add(admin, title="Parking", text="Parking is free.")
    run = record(SEARCH)
    knowledge.add(admin, title="Dogs", text="Dogs are welcome.")
    reworded = [calls(call("searchKnowledge", {"query": "Where do I park?"})), says("Outside.")]
    assert "1 of 1 passed" in run(reworded)

    knowledge.change(admin, parking, json={"text": "Parking is 5 euros."})
    page = run()
    assert "Parking is free. What happened Parking Parking is 5 euros." in words(page)
    accept(console, page)
    assert "1 of 1 passed" in run()

    admin.delete(f"/knowledge/{parking['id']}")
    assert "Parking is 5 euros. What happened (nothing)" in words(run())


def test_a_new_best_source_counts(admin, record):
    run = record(SEARCH)
    assert "1 of 1 passed" in run()

    knowledge.add(admin, title="Parking", text="Parking is free.")

    assert "Expected (nothing) What happened Parking" in words(run())


def test_a_new_title_and_one_more_passage_count(admin, console, record):
    parking = knowledge.add(admin, title="Parking in Berlin", text="Parking is free.")
    run = record(SEARCH)
    assert "1 of 1 passed" in run()

    knowledge.change(admin, parking, json={"title": "Parking in Munich"})
    assert "Out of date" in console.text("/scenarios")
    page = run()
    assert "What happened Parking in Munich" in words(page)
    accept(console, page)

    knowledge.add(admin, title="News", text="Since May, parking at our shop costs 5 euros an hour.")
    assert "Expected (nothing) What happened News" in words(run())


def test_another_image_counts(admin, console, record):
    image = knowledge.upload(admin, "map.png", png(), title="Map of the car park")
    run = record([calls(call("sendImage", {"query": "map", "caption": "Here"})), says("There.")])
    assert "1 of 1 passed" in run()

    knowledge.change(admin, image, files={"file": ("map.png", png("red"))})

    assert "another source for “map”" in run()
    console.submit("/scenarios/1/delete")
    recorded(console, run.chat)  # after the change
    assert "another source for “map”" in run()


def test_accepting_takes_every_change_and_keeps_comments(admin, backend, console, model):
    tool = order_tool(admin, backend, **BEARER)
    chat = admin.chat()
    model.will(*LOOK_UP * 2)
    chat.say("A1?")
    chat.say("And now?")
    source = recorded(console, chat).replace("conversation:\n", "# Twice.\nconversation:\n")
    console.submit("/scenarios/1", {"source": source})
    add(console, source)
    edit(admin, tool, auth_config={"token": "new"}, response_template=MARKUP + "\nSecond line")
    model.will(*LOOK_UP * 8)

    page = run_all(console)

    assert MARKUP not in page
    assert "Accept all changes" in page
    assert accept(console, page).status_code == 200
    assert accept(console, page).status_code == 409
    assert console.text("/scenarios").count("was edited since") == 2
    assert "# Twice." in console.text("/scenarios/2/download")
    assert "2 of 2 passed" in run_all(console)


def test_the_page_says_what_it_cannot_show_also_in_german(admin, backend, console, record):
    booking_tool(admin, backend)
    tool = order_tool(admin, backend, **BEARER)
    run = record(LOOK_UP)
    page = run()
    assert "cannot show whether your API can be reached" in page
    assert re.findall(r"/console/tools/(\d+)#bench", page) == [str(tool["id"])]

    edit(admin, tool, auth_config={"token": "new"}, response_template="{{ 1 | divided_by: 0 }}")
    console.headers["Accept-Language"] = "de"
    page = words(run())

    assert "auth_config.token: ein anderer Wert" in page
    assert "Erwartet OK Was geschah Fehlgeschlagen" in page


@pytest.mark.sqlite
def test_the_command_shows_the_difference_also_after_a_key_rotation(
    server, admin, backend, console, model, record, tmp_path
):
    tool = order_tool(admin, backend, **BEARER)
    record(LOOK_UP)
    (file := tmp_path / "all.yaml").write_text(console.text("/scenarios/download"))
    (tmp_path / "shop.yaml").write_text(run_deskhand("export", env=server.env).stdout)
    edit(admin, tool, auth_config={"token": "new"}, endpoint_url=backend.url + "/x/{{ id }}")
    server.stop()
    rotate_key(server.app.settings, key := "another long key for the installation")
    server.stop = lambda: None
    env = environment(server, backend, model) | {"DESKHAND_SECRET_KEY": key}
    model.will(*LOOK_UP * 2)

    here = run_deskhand("test", file, env=env)
    variables = dict.fromkeys(
        re.findall(r"\$\{(\w+)", (tmp_path / "shop.yaml").read_text()), "dummy"
    )
    elsewhere = run_deskhand("test", file, "--config", tmp_path / "shop.yaml", env=env | variables)

    assert here.returncode == 1, here.stdout + here.stderr
    output = " ".join(here.stdout.split())
    assert (
        f"url of order_status expected: {backend.url}/orders/A1 actual: {backend.url}/x/A1"
        in output
    )
    assert "auth_config.token: another value" in output
    assert elsewhere.returncode == 0, elsewhere.stdout + elsewhere.stderr
    assert "credentials were not compared" in elsewhere.stdout


@pytest.mark.full
def test_from_a_failure_to_the_connection_test_in_a_browser(admin, backend, model, record, page):
    tool = order_tool(admin, backend, **BEARER)
    record(LOOK_UP)
    edit(admin, tool, endpoint_url=backend.url + "/v2/{{ id }}")
    model.will(*LOOK_UP)
    page.goto("/console/scenarios")

    page.get_by_role("button", name="Run all").click()
    page.locator("ins", has_text="v2").wait_for()
    page.get_by_role("button", name="Accept the changes").click()
    page.get_by_text("Edited since").wait_for()
    page.get_by_role("link", name="Test the connection").click()

    page.locator("#bench:target").wait_for()


def test_a_recording_ends_before_a_customers_file(admin, backend, model, console):
    order_tool(admin, backend)
    chat, photo = admin.chat(), ("box.png", png())
    model.will(says("Please send a photo."), *LOOK_UP, says("I see."))
    chat.say("It is broken.")
    chat_with(chat, "Here.", photo)
    chat_with(only_file := admin.chat(assistant_id=1), "", photo)

    steps = read_one(recorded(console, chat)).conversation

    assert [step.customer for step in steps] == ["It is broken."]
    assert "first file" in console.submit(f"/scenarios/record/{only_file.id}").text
