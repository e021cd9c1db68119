"""Runs and scenarios say what is so, whatever is stopped, edited, renamed or deleted."""

import pytest

from deskhand.scenarios.store import read_one
from deskhand.scenarios.yaml_editor import with_names, with_updates
from tests.support import knowledge
from tests.support.process import run_deskhand
from tests.support.scenarios import add, environment, finished, recorded, run_all, went_to, words
from tests.support.scripted import call, calls, says
from tests.support.shop import Gate, direct_booking_tool, order_tool, text_of

pytestmark = pytest.mark.slow

HELLO = "name: Hello\nconversation: [{customer: Hello}]"
ORDER = """\
name: Where is it  # asks order_status
assistant: ada
backend: {order_status: {body: order_status}}
conversation:
  - customer: Where is A1?
    expect:
      calls: order_status  # and nothing else
      not_called: [book]
"""


def look_up(slug="order_status"):
    return calls(call(slug, {"id": "A1"})), says("Shipped.")


@pytest.fixture
def shop(admin, backend):
    admin.create("/assistants", name="Bo")
    admin.create("/assistants", name="Ada", instructions="You sell tea.")
    return order_tool(admin, backend), direct_booking_tool(admin, backend)


def change(admin, path, **changes):
    admin.patch(path, json=changes).raise_for_status()


@pytest.mark.parametrize(
    ("before", "tally"),
    [(0, "Stopped before any scenario had finished"), (1, "Stopped: 1 of 1 passed, 2 not run")],
)
@pytest.mark.storage
def test_a_stopped_run_counts_only_what_ran(console, model, shop, before, tally):
    paths = [add(console, HELLO) for _ in range(3)]
    model.will(*[says("Hi.")] * before, gate := Gate(says("Hi.")), says("Hi."))
    run = went_to(console.submit("/scenarios/runs"))
    gate.wait()

    console.submit(f"{run}/stop")
    gate.open()

    finished(console, went_to(console.submit(f"{paths[2]}/run")))
    assert tally in console.text(run)
    assert tally in console.text("/scenarios")


def test_a_green_goes_when_what_it_tested_changes(admin, console, model, shop):
    path = add(console, ORDER.replace("      not_called: [book]\n", ""))
    document = knowledge.add(admin, text="Parking is free.")
    steps = [calls(call("searchKnowledge", {"query": "parking"})), *look_up()]

    for act, reason in [
        (lambda: change(admin, "/tools/1", description="Finds."), "A tool has changed"),
        (lambda: change(admin, "/assistants/2", instructions="No."), "The assistant has changed"),
        (lambda: admin.delete(f"/knowledge/{document['id']}"), "The knowledge has changed"),
        (lambda: console.submit(path, {"source": ORDER}), "The scenario was edited"),
    ]:
        model.will(*steps)
        run_all(console)
        change(admin, "/assistants/1", instructions=reason)
        if "scenario" not in reason:
            console.submit(path, {"source": console.text(f"{path}/download")})
            change(admin, "/tools/2", description=reason)
        assert ">Passed<" in console.text("/scenarios")
        act()
        assert ">Passed<" not in (page := console.text("/scenarios"))
        assert reason in page


@pytest.mark.storage
def test_an_edit_during_a_run_is_not_given_its_result(console, model, shop):
    path = add(console, HELLO)
    model.will(gate := Gate(says("Hi.")))
    run = went_to(console.submit("/scenarios/runs"))
    gate.wait()

    console.submit(path, {"source": ORDER})
    gate.open()

    assert "Passed Hello First run Edited since" in words(finished(console, run))
    assert ">Passed<" not in console.text("/scenarios")
    assert console.text(f"{path}/download") == ORDER


def test_a_past_run_outlasts_its_scenario_until_it_is_deleted_itself(console, model, shop):
    add(console, HELLO)
    failing = add(console, ORDER)
    model.will(says("Hi."), says("No idea."))
    finished(console, run := went_to(console.submit("/scenarios/runs")))

    console.submit(f"{failing}/delete")

    page = words(console.text(run))
    assert "1 of 2 passed" in page
    assert "Failed Where is it First run Deleted since" in page
    assert "No idea." in page
    console.submit(f"{run}/delete")
    assert console.get(run).status_code == 404


@pytest.mark.storage
def test_a_run_does_not_wait_for_a_deleted_scenario(console, model, shop):
    add(console, HELLO)
    second = add(console, HELLO)
    model.will(gate := Gate(says("Hi.")))
    run = went_to(console.submit("/scenarios/runs"))
    gate.wait()

    console.submit(f"{second}/delete")
    gate.open()

    assert "Stopped" not in (page := finished(console, run))
    assert "1 of 1 passed" in page


def test_a_scenario_follows_renames_even_if_the_names_are_swapped(admin, console, model, shop):
    path = add(console, ORDER)
    for tool, slug in ((1, "between"), (2, "order_status"), (1, "book")):
        change(admin, f"/tools/{tool}", slug=slug)
    change(admin, "/assistants/2", name="Ava: tea")
    change(admin, "/assistants/1", name="Ada")

    source = console.text(f"{path}/download")

    assert source == (
        ORDER.replace("ada", '"Ava: tea"')
        .replace("{order_status:", "{book:")
        .replace("calls: order_status", "calls: book")
        .replace("[book]", "[order_status]")
    )
    assert read_one(console.text("/scenarios/download")) == read_one(source)
    model.will(*look_up("book"))
    assert "1 of 1 passed" in run_all(console)
    assert "You sell tea." in text_of(model.requests[0], "system")
    assert console.text(f"{path}/download") == source


def test_a_recording_follows_a_rename_and_keeps_to_its_twin(admin, console, model, shop):
    model.will(*look_up())
    chat = admin.chat(name="Ada", instructions="You sell coffee.")
    chat.say("A1?")
    assert read_one(recorded(console, chat)).assistant == "Ada #2"

    change(admin, "/tools/1", slug="find")
    admin.delete("/assistants/2")

    model.will(*look_up("find"))
    assert "1 of 1 passed" in run_all(console)
    assert "You sell coffee." in text_of(model.requests[-1], "system")


def test_a_new_tool_of_the_same_name_takes_a_deleted_ones_place(
    admin, backend, console, model, shop
):
    path = add(console, ORDER)
    admin.delete("/tools/1")
    new = order_tool(admin, backend, endpoint_url=backend.url + "/v2/{{ id }}")
    model.will(*look_up())
    assert "1 of 1 passed" in run_all(console)

    change(admin, f"/tools/{new['id']}", slug="find")

    assert "calls: find" in console.text(f"{path}/download")


def test_one_tool_never_stands_for_two(admin, console, shop):
    add(console, ORDER)
    admin.delete("/tools/1")
    change(admin, "/tools/2", slug="order_status")

    assert "There is no tool order_status_deleted" in run_all(console)


def test_a_scenario_follows_new_names_in_an_applied_file(
    server, backend, console, model, shop, tmp_path
):
    path = add(console, ORDER)
    exported = run_deskhand("export", env=server.env).stdout
    file = tmp_path / "deskhand.yaml"
    file.write_text(exported.replace("order_status", "find").replace("Ada", "Ava"))

    done = run_deskhand("apply", file, "--prune", env=environment(server, backend, model))

    assert done.returncode == 0, done.stdout + done.stderr
    assert read_one(console.text(f"{path}/download")).assistant == "Ava"
    model.will(*look_up("find"))
    assert "1 of 1 passed" in run_all(console)


def test_a_save_from_an_older_copy_is_refused(console, shop):
    path = add(console, HELLO)
    console.submit(path, {"source": ORDER, "version": '"1-1"'})

    assert console.submit(path, {"source": HELLO, "version": '"1-1"'}).status_code == 412
    assert console.text(f"{path}/download") == ORDER


@pytest.mark.parametrize(
    "source",
    [
        "# Note\nname: x\nconversation:\n- customer: Hi\n  expect:\n"
        "    calls:\n      tool: a\n      outcome: ok\n",
        "# Note\n{name: 🍵, conversation: "
        "[{customer: Hi, expect: {calls: [{tool: a, outcome: ok}]}}]}",
        "name: x\r\nconversation:\r\n  - expect:\r\n      calls:\r\n        - tool: 'a'\r\n"
        "          model_sees: |\r\n            b\r\n    # Note\r\n    customer: Hi\r\n",
        "scenarios:\n  - name: x\n    backend: &b {a: {}}\n    conversation:\n"
        "      - customer: Hi\n        expect: {calls: {tool: a, outcome: ok}}\nbackend: *b\n",
    ],
)
def test_yaml_of_any_layout_is_rewritten(source):
    new = {"tool": "a", "model_sees": "One\n  two: #3"}

    updated = with_updates(source, {("conversation", 0, "expect", "calls", 0): new}, set())
    renamed = with_names(updated, {"a": "null"}, {})

    (expected,) = read_one(renamed).conversation[0].expect.calls
    assert expected.model_dump(exclude_defaults=True) == new | {"tool": "null"}
    assert ("# Note" in renamed) == ("# Note" in source)


@pytest.mark.full
def test_two_tabs_in_a_browser(console, shop, page):
    path = add(console, HELLO)
    page.goto(f"/console{path}")
    console.submit(path, {"source": ORDER})

    page.get_by_label("Scenario as YAML").fill(HELLO + "  # mine")
    page.get_by_role("button", name="Save", exact=True).click()

    page.get_by_role("dialog").get_by_text("Where is it").wait_for()
    assert console.text(f"{path}/download") == ORDER


def test_a_recording_is_not_played_with_another_assistant(admin, console, model, shop):
    model.will(says("Hi."))
    chat = admin.chat(assistant_id=1)
    chat.say("Hello")
    recorded(console, chat)
    admin.delete("/assistants/1")
    console.headers["Accept-Language"] = "de"

    assert "Es gibt keinen Assistenten namens Bo." in run_all(console)
