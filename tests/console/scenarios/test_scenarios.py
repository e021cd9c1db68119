import html
import re

import pytest

from deskhand.base.jobs.queue import jobs
from deskhand.demo.launcher import SCENARIOS
from deskhand.scenarios import suite
from deskhand.scenarios.loader import read_scenarios
from deskhand.scenarios.store import as_yaml, read_one
from tests.support.console import MARKUP, Console
from tests.support.loopback import DROP, json_answer
from tests.support.scenarios import add, finished, recorded, run_all, went_to
from tests.support.scripted import call, calls, says
from tests.support.server import eventually
from tests.support.shop import Gate, booking_tool, direct_booking_tool, order_tool, text_of

pytestmark = pytest.mark.slow

ORDER = """\
name: Where is it
backend: {order_status: {body: {state: shipped}}}
conversation:
  - customer: Where is A1?
    expect: {calls: order_status}
"""
HELLO = "name: Hello\nconversation: [{customer: Hello}]"
LOOK_UP = calls(call("order_status", {"id": "A1"}))


@pytest.fixture
def shop(admin, backend):
    admin.create("/assistants", name="Ada")
    return order_tool(admin, backend), direct_booking_tool(admin, backend)


def test_a_recording_has_no_contact_details_or_credentials_and_passes(
    admin, backend, model, console
):
    order_tool(admin, backend, auth_type="bearer", auth_config={"token": "sk-very-secret"})
    body = {"to": "Greta Öberg", "tel": "+49 170 7654321", "id": "K-7781", "e": "sk-very-secret"}
    backend.answer = json_answer(body | {"session_token": "abcd1234"})
    person = {"name": "Greta Öberg", "identifier": "K-7781", "email": "g@real.se", "verified": True}
    chat = admin.chat(person)
    model.will(says("Which address?"), calls(call("order_status", {"id": "g@real.se"})), says("Ok"))
    chat.say("I am greta, 0170/76 54 321")
    chat.say("G@Real.se")

    source = recorded(console, chat)

    assert not re.search("greta|berg|7781|real.se|54 ?321|very-secret|abcd1234", source, re.I)
    scenario = read_one(source)
    first, second = scenario.conversation
    assert first.expect.question
    assert second.expect.calls[0].arguments == {"id": scenario.contact.email}
    assert second.customer == scenario.contact.email
    again = calls(call("order_status", {"id": second.customer}))
    model.will(says("Which address?"), again, says("Ok"))
    assert "1 of 1 passed" in run_all(console)
    assert len(backend.requests) == len(admin.items("/conversations")) == 1


@pytest.mark.parametrize("how", ["approve", "decline", "typed"])
def test_a_confirmation_is_recorded_with_its_answer(admin, server, backend, model, console, how):
    booking_tool(admin, backend, approval="customer")
    steps = [calls(call("book", {"guests": 4})), *([] if how == "decline" else [says("Booked.")])]
    model.will(*steps)
    chat = admin.chat()
    chat.say("A table for 4")
    if how == "typed":
        chat.say("Yes")
    else:
        admin.post(f"/approvals/{admin.items('/approvals')[0]['id']}", json={"decision": how})
        eventually(lambda: how == "decline" or chat.texts("assistant"))

    asking, answer = read_one(recorded(console, chat)).conversation

    assert asking.expect.confirmation[0].arguments == {"guests": 4}
    assert (answer.customer, len(answer.expect.calls)) == (
        ("No", 0) if how == "decline" else ("Yes", 1)
    )
    model.will(*steps)
    assert "1 of 1 passed" in run_all(console)


@pytest.mark.storage
def test_a_burst_a_fault_and_a_handoff_are_recorded_and_nothing_after(
    admin, backend, model, console
):
    direct_booking_tool(admin, backend)
    backend.answer = DROP
    steps = [
        calls(call("book", {"guests": 4})),
        calls(call("turnOffAiMode", {"reason": "Unclear"})),
    ]
    gate = Gate(says("Dropped."))
    chat = admin.chat()
    model.will(gate, *steps)
    chat.send("A table")
    gate.wait()
    chat.send("for 4")
    gate.open()
    eventually(lambda: chat.entries("owner_change"))
    chat.send("Hello, person")

    scenario = read_one(recorded(console, chat))

    (only,) = scenario.conversation
    assert (only.customer, only.expect.handoff) == ("A table\nfor 4", True)
    assert scenario.backend["book"][0].fault == "drop"
    model.will(*steps)
    assert "1 of 1 passed" in run_all(console)


class TestWithMail:
    @pytest.fixture
    def server_settings(self, mailbox):
        return mailbox.settings

    def test_a_one_time_code_is_left_out(self, admin, backend, model, console, mailbox):
        direct_booking_tool(
            admin, backend, requires_verified=True, bound={"email": "contact.email"}
        )
        steps = [calls(call("book", {"guests": 2})), says("Booked."), says("Yes.")]
        model.will(*steps)
        chat = admin.chat()
        chat.say("For 2")
        chat.say("anna@real.example")
        code = re.search(r"\d{6}", mailbox.mails[-1].get_content())[0]
        chat.say(code)
        chat.say(f"Was {code[:3]} {code[3:]} right?")

        source = recorded(console, chat)

        assert code not in source.replace(" ", "")
        assert "anna" not in source
        assert read_one(source).conversation[0].expect.calls[0].arguments == {"guests": 2}
        model.will(*steps)
        assert "1 of 1 passed" in run_all(console)


def test_a_request_to_staff_is_recorded_and_outlasts_a_new_name(admin, backend, model, console):
    booking_tool(admin, backend, approval="staff")
    chat, book = admin.chat(), calls(call("book", {"guests": 4}))
    model.will(book, book)
    chat.say("四" * 80 + "4")

    scenario = read_one(recorded(console, chat))

    assert scenario.name == "四" * 68 + " …"
    assert scenario.conversation[0].expect.calls[0].arguments == {"guests": 4}
    admin.patch("/assistants/1", json={"name": "Ava"}).raise_for_status()
    assert "1 of 1 passed" in run_all(console)


def test_the_playground_offers_to_record(admin, model, console):
    path = f"/assistants/{admin.create('/assistants', name='Ada')['id']}/playground"
    model.will(says("Hi."))
    id = console.submit(path, {"text": "Hello"}).json()["conversation"]
    eventually(lambda: admin.items(f"/conversations/{id}/entries")[1:])

    action = re.search(r'action="/console(/scenarios/.*?)"', console.text(f"{path}/{id}"))[1]

    assert "customer: Hello" in console.text(went_to(console.submit(action)))


def test_the_demos_scenarios_stay_the_same_when_stored():
    shipped = read_scenarios(SCENARIOS.read_bytes(), "demo").completed()

    assert [read_one(as_yaml(each)) for each in shipped] == shipped


def test_the_same_call_gets_its_answers_in_order(admin, backend, model, console):
    order_tool(admin, backend)
    chat, steps = admin.chat(), [LOOK_UP, says("Look.")]
    for state in ("packed", "shipped"):
        backend.answer = json_answer({"state": state})
        model.will(*steps)
        chat.say("A1?")
    recorded(console, chat)
    model.will(*steps, *steps)

    assert re.findall("packed|shipped", run_all(console)) == ["packed", "shipped"]


def test_a_run_shows_what_changed_and_which_tools_are_confused(console, model, shop):
    add(console, ORDER)
    model.will(LOOK_UP, says("Shipped."))
    assert "First run: 1" in run_all(console)

    model.will(calls(call("book", {"guests": 1})), says(MARKUP))
    page = run_all(console)
    assert "Newly failing: 1" in page
    assert re.findall(r'href="/console/tools/(\d+)"', page) == [str(tool["id"]) for tool in shop]
    assert "<script>alert" not in page

    model.will(LOOK_UP, says("Shipped."))
    assert "Newly passing: 1" in run_all(console)


@pytest.mark.storage
def test_one_run_at_a_time_which_goes_on_after_a_restart(server, console, model, shop):
    add(console, HELLO)
    add(console, HELLO.replace("Hello", "Second"))
    model.will(says("Hi."), gate := Gate(says("Lost.")))
    path = went_to(console.submit("/scenarios/runs"))
    gate.wait()
    assert "1 of 2 done" in console.text(path)
    assert console.submit("/scenarios/runs").status_code == 409

    model.will(lambda request: says(text_of(request, "user").splitlines()[-1]))
    server.restart()
    gate.open()

    with Console(server) as again:
        assert "2 of 2 passed" in finished(again, path)


def test_only_the_newest_runs_are_kept(server, console, shop):
    add(console, HELLO)

    def start_and_stop(conn):
        for _ in range(suite.KEPT_RUNS + 1):
            suite.end_run(conn, server.account_id, suite.start_run(conn, server.account_id))
        conn.execute(jobs.delete())

    server.run(server.app.db.write(start_and_stop))

    assert console.get("/scenarios/runs/1").status_code == 404
    assert console.text("/scenarios").count("Stopped before") == suite.KEPT_RUNS


def test_a_scenario_whose_tool_is_gone_fails_and_says_so(admin, console, shop):
    add(console, ORDER)
    admin.delete(f"/tools/{shop[0]['id']}")

    assert "There is no tool order_status" in run_all(console)


def test_errors_name_their_line_and_the_stored_text_stays(console, shop):
    path = add(console, ORDER)
    for source, cause in [
        (ORDER.replace("expect", "expcet"), "Line 5"),
        (ORDER + "\tx: [", "line 6"),
        (ORDER.replace("calls: order_status", "calls: order"), "There is no tool order."),
    ]:
        problem = console.submit(path, {"source": source}).json()
        assert problem["field"] == "source"
        assert cause in problem["detail"]
    assert console.text(f"{path}/download") == ORDER


def test_the_template_can_be_saved_and_all_download_as_one_file(console, shop):
    template = re.search(r"<textarea.*?>(.*)</textarea>", console.text("/scenarios/new"), re.S)[1]
    sources = [html.unescape(template), ORDER]
    paths = [add(console, source) for source in sources]

    file = read_scenarios(console.get("/scenarios/download").content, "all.yaml")

    assert file.completed() == [read_one(source) for source in sources]
    console.submit(f"{paths[1]}/delete")
    assert "Where is it" not in console.text("/scenarios")


def test_operators_read_and_other_accounts_see_nothing(server, admin, console, model, shop):
    path, chat = add(console, HELLO), admin.chat()
    model.will(says("Hi."))
    finished(console, run := went_to(console.submit(f"{path}/run")))
    changes = [path, f"{path}/run", f"{path}/delete", f"/scenarios/record/{chat.id}"]
    other, their_admin = server.add_account("a@other.example")
    their_admin.create("/assistants", name="Bo")

    with Console(server, "operator") as operator, Console(server, account_id=other) as stranger:
        for page in (path, f"{path}/download", run, "/scenarios/download"):
            assert "Hello" in operator.text(page)
            assert stranger.get(page).status_code == 404
        for change in (*changes, "/scenarios/runs"):
            assert operator.submit(change, {"source": HELLO}).status_code == 403
            assert stranger.submit(change, {"source": HELLO}).status_code == 404


@pytest.mark.full
def test_from_the_inbox_to_a_result_in_a_browser(admin, backend, model, page):
    order_tool(admin, backend)
    model.will(LOOK_UP, says("Shipped."), says(MARKUP))
    chat = admin.chat()
    chat.say(MARKUP)
    page.goto(f"/console/inbox/{chat.id}")

    page.get_by_role("button", name="Save as scenario").click()
    page.get_by_text("Check for other personal data").wait_for()
    editor = page.get_by_label("Scenario as YAML")
    source = editor.input_value()
    editor.fill("colour: red\n" + source)
    page.get_by_role("button", name="Save and run").click()
    page.get_by_text("Line 1, colour").wait_for()
    assert editor.evaluate("each => each.selectionEnd") == len("colour: red")
    editor.fill(source)
    page.get_by_role("button", name="Save and run").click()

    page.get_by_text("0 of 1 passed").wait_for()
    assert page.get_by_text("no call").is_visible()
