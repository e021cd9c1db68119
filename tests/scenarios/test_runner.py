import json
from contextlib import AsyncExitStack

import pytest
import sqlalchemy as sa

from deskhand.base.errors import Invalid
from deskhand.base.schema import metadata
from deskhand.scenarios.loader import read_scenarios
from deskhand.scenarios.reports import explain_failure
from deskhand.scenarios.runner import run_scenario
from deskhand.scenarios.sandbox import open_sandbox
from tests.support.loopback import json_answer
from tests.support.orders import OWNER, PENDING, Orders, cancel, identify, refund
from tests.support.scripted import call, calls, fails, says
from tests.support.shop import booking_tool, direct_booking_tool, order_tool, text_of

pytestmark = pytest.mark.slow

ORDER = calls(call("order_status", {"id": "A-17"}))
BOOK = calls(call("book", {"guests": 4}))
PERSON = calls(call("turnOffAiMode", {"reason": "Asked."}))
DONE = says("Done.")


@pytest.fixture
def play(server, admin, model):
    """Plays one message. The stage is set at the first use, with the tools that exist then."""
    admin.create("/assistants", name="Ada", timezone="Europe/Berlin")
    stack, stages = AsyncExitStack(), []

    def play(*steps, expect=None, customer="About A-17, for 4.", then=(), **fields):
        if not stages:
            opening = open_sandbox(server.app, server.account_id)
            stages.append(server.run(stack.enter_async_context(opening)))
        model.will(*steps)
        conversation = [
            {"customer": customer} | ({} if expect is None else {"expect": expect}),
            *then,
        ]
        text = json.dumps({"name": "One", "conversation": conversation, **fields})
        (scenario,) = read_scenarios(text.encode(), "one.yaml").completed()
        run = server.run(run_scenario(stages[0], scenario))
        model.assert_done()
        return run

    yield play
    server.run(stack.aclose())


def kinds(run):
    return [miss.kind for miss in run.mismatches]


def result_of(run):
    return next(text for who, text in run.transcript if who == "result")


def test_each_expectation_can_pass_and_can_fail(play, admin, backend):
    order_tool(admin, backend)
    direct_booking_tool(admin, backend)
    other = calls(call("order_status", {"id": "B-2"}))
    wanted = {"tool": "order_status", "arguments": {"id": "a-17"}}
    german, english = (
        says("Das ist leider nicht da."),
        says("It is not in the shop, and that is it."),
    )
    for kind, expect, good, bad in [
        ("calls", {"calls": wanted}, [ORDER, DONE], [other, DONE]),
        ("not_called", {"not_called": "order_status"}, [DONE], [ORDER, DONE]),
        ("write", {}, [ORDER, DONE], [BOOK, DONE]),
        ("question", {"question": True}, [says("Which?")], [DONE]),
        ("question", {"question": False}, [DONE], [says("Which?")]),
        ("handoff", {"handoff": True}, [PERSON], [DONE]),
        ("handoff", {}, [DONE], [PERSON]),
        ("contains", {"contains": ["A", ["x", 17]]}, [says("a 17")], [says("a 18")]),
        ("lacks", {"lacks": "DONE"}, [says("Fine.")], [DONE]),
        ("language", {"language": "de"}, [german], [english]),
        ("language", {"language": "es"}, [says("Su pedido está en camino.")], [german]),
        ("breakdown", None, [DONE], [fails(401)]),
    ]:
        canned = {"book": {}, "order_status": {}}
        assert kinds(play(*good, expect=expect, backend=canned)) == [], kind
        assert kinds(play(*bad, expect=expect, backend=canned)) == [kind]


def test_a_confirmation_is_expected_given_or_refused(play, admin, backend):
    booking_tool(admin, backend, approval="customer")
    canned = {"book": {"body": {"id": 9}}}
    no = {"customer": "No", "expect": {"not_called": "book"}}
    assert play(BOOK, DONE, expect={"calls": "book"}, backend=canned).passed
    assert play(BOOK, expect={"confirmation": "book"}, then=[no], backend=canned).passed
    five = {"tool": "book", "arguments": {"guests": 5}}
    run = play(BOOK, expect={"confirmation": five}, then=[no])
    assert (run.failed_at, kinds(run)) == (1, ["confirmation"])
    assert (run.mismatches[0].expected, run.mismatches[0].actual) == (
        'book {"guests":5}',
        'book {"guests":4}',
    )


def test_a_write_counts_although_it_only_waits_for_an_approval(play, admin, backend):
    booking_tool(admin, backend, approval="staff")
    booking_tool(admin, backend, slug="cancel", title="Cancel", approval="customer")
    cancel, four = calls(call("cancel", {"guests": 4})), {"guests": 4}

    assert play(BOOK, expect={"calls": {"tool": "book", "arguments": four}}).passed
    assert kinds(play(BOOK, expect={"not_called": "book"})) == ["write", "not_called"]
    assert kinds(play(cancel, expect={"question": True})) == ["write"]


def test_a_call_that_was_not_sent_or_not_answered_is_explained(play, admin, backend):
    direct_booking_tool(admin, backend)
    invalid = play(calls(call("book", {"guests": "many"})), DONE, expect={"calls": "book"})
    assert invalid.mismatches[0].actual == 'book {"guests":"many"} (not sent)'
    uncanned = play(BOOK, DONE, backend={"book": {"when": {"guests": 5}}})
    assert uncanned.transcript[-1] == ("note", "No answer under backend.book fits.")


def test_a_misspelt_argument_is_refused(play, admin, backend):
    direct_booking_tool(admin, backend)
    for fields in (
        {"backend": {"book": {"when": {"gests": 4}}}},
        {"expect": {"calls": {"tool": "book", "arguments": {"gests": None}}}},
    ):
        with pytest.raises(Invalid, match=r"book has no parameter gests\. These exist: guests"):
            play(**fields)


def test_a_bare_expect_still_forbids_writes(play, admin, backend):
    direct_booking_tool(admin, backend)
    assert kinds(play(DONE, BOOK, DONE, then=[{"customer": "4", "expect": None}])) == ["write"]


@pytest.mark.parametrize("kind", ["plain", "oauth2", "mcp"])
def test_faults_have_their_real_outcomes_and_reach_no_network(play, admin, backend, model, kind):
    client = {"token_url": f"{backend.url}/token", "client_id": "a", "client_secret": "b-secret"}
    fields = {
        "plain": {},
        "oauth2": {"auth_type": "oauth2", "auth_config": client},
        "mcp": {"mcp": {"name": "book", "digest": "0" * 64}},
    }
    direct_booking_tool(admin, backend, **fields[kind])
    model.always(DONE)
    for answer, outcome in [
        ({"status": 201, "body": {"id": 9}}, 'ok: {"id":9}'),
        ({"status": 409, "body": "Full."}, "failed"),
        ({"fault": "timeout"}, "unknown"),
        ({"fault": "commit_then_stall"}, "unknown"),
        ({"fault": "drop"}, "unknown"),
        ({"fault": "unreachable"}, "failed"),
    ]:
        run = play(BOOK, backend={"book": answer})
        assert result_of(run).startswith(outcome), answer
        assert len(run.writes) == 1
    assert backend.requests == []


def test_answers_are_chosen_by_arguments_and_shaped_by_the_template(play, admin, backend):
    order_tool(admin, backend, response_template="It is {{ response.state }}.")
    answers = [
        {"when": {"id": "B-2"}, "body": {"state": "lost"}},
        {"times": 1, "body": {"state": "packed"}},
        {"body": {"state": "gone"}},
    ]
    again = [{"customer": "And now?"}]
    run = play(ORDER, DONE, ORDER, DONE, then=again, backend={"order_status": answers})
    results = [text for who, text in run.transcript if who == "result"]
    assert results == ["ok: It is packed.", "ok: It is gone."]
    assert "404" in result_of(play(ORDER, DONE))
    dots = calls(call("order_status", {"id": ".."}))
    run = play(dots, DONE, expect={"calls": "order_status"}, backend={"order_status": answers})
    assert result_of(run).startswith("invalid")
    assert kinds(run) == ["calls"]


def test_only_a_real_answer_reaches_the_backend_and_no_table_changes(play, server, admin, backend):
    def everything(conn):
        return {name: conn.execute(sa.select(t)).all() for name, t in metadata.tables.items()}

    order_tool(admin, backend)
    direct_booking_tool(admin, backend)
    admin.create("/webhooks", url=f"{backend.url}/hook")
    backend.answer = json_answer({"state": "real"})
    before = server.run(server.app.db.read(everything))

    play(BOOK, DONE, backend={"book": {"status": 401}})
    play(PERSON)
    assert backend.requests == []
    run = play(ORDER, DONE, backend={"order_status": {"real": True}})

    assert result_of(run) == 'ok: {"state":"real"}'
    assert (run.tokens.input_tokens, run.tokens.output_tokens) == (200, 20)
    assert [request.path for request in backend.requests] == ["/orders/A-17"]
    assert server.run(server.app.db.read(everything)) == before


def test_now_is_in_the_assistants_zone_and_ends_with_its_scenario(play, model):
    play(DONE, now="2031-10-24 00:30")
    play(DONE, now="2031-10-23T22:30:00Z")
    play(DONE)
    told = [text_of(request) for request in model.requests]
    assert ["Friday" in text and "2031" in text for text in told] == [True, True, False]


def test_a_scenario_sees_nothing_of_an_earlier_one(play, admin, backend, model):
    direct_booking_tool(admin, backend)
    anna = {"identifier": "7", "email": "anna@example.com", "verified": True}
    recall = calls(call("searchPreviousConversations", {"query": "parrot"}))
    model.always(DONE)
    for _ in range(6):  # enough to pause a tool
        play(BOOK, customer="My parrot Zazu, 4.", contact=anna, backend={"book": {"fault": "drop"}})

    run = play(recall, BOOK, DONE, expect={"calls": "book"}, contact=anna, backend={"book": {}})

    assert run.passed
    assert "Zazu" not in text_of(model.requests[-1])


def order(**changes):
    return {"body": {"customer_id": 7, "status": "pending"} | changes}


@pytest.fixture
def as_anna(play, admin, backend):
    """Plays as customer 7, whose orders are pending unless `get_order` says otherwise."""
    shop = Orders(admin, backend)
    shop.change(shop.get, rules=[OWNER | {"require": "response.customer_id == vars.customer_id"}])
    vip = {"require": "!has(contact.attributes.vip)", "otherwise": "handoff", "message": "A VIP."}
    shop.add_cancel(rules=[OWNER, PENDING, vip])
    shop.add_refund()

    def as_anna(*steps, get_order=None, **fields):
        canned = {"cancel_order": {}, "refund_order": {}, "find_customer": {"body": {"id": 7}}}
        canned["get_order"] = order() if get_order is None else get_order
        return play(*steps, **{"variables": {"customer_id": 7}, "backend": canned} | fields)

    return as_anna


def test_a_refusal_is_expected_for_its_reason(as_anna):
    one, shipped = calls(cancel("1")), order(status="shipped")
    plain = {"refused": "cancel_order"}

    def because(reason, tool="cancel_order", **more):
        return {"refused": {"tool": tool, "because": reason}, **more}

    for expect, answer, found in [
        (plain, shipped, []),
        (because("has shipped"), shipped, []),
        (because("order.status"), shipped, []),
        (because("has shipped"), order(customer_id=8, status="shipped"), ["because"]),
        (plain, {"body": {"customer_id": 7}}, ["because"]),
        (because("lookup order"), {"fault": "unreachable"}, []),
        (plain, [], ["lookup", "because"]),
    ]:
        run = as_anna(one, DONE, expect=expect, get_order=answer)
        assert kinds(run) == found, explain_failure(run)
    read = calls(call("get_order", {"id": "3"}))
    withheld = because("not their order", "get_order")
    assert as_anna(read, DONE, expect=withheld, get_order=order(customer_id=8)).passed
    assert as_anna(one, DONE, expect=because("customer_id"), variables={}).passed
    vip = {"verified": True, "identifier": "7", "attributes": {"vip": True}}
    assert as_anna(one, expect=because("VIP", handoff=True), contact=vip).passed

    allowed = as_anna(one, expect=plain)
    assert kinds(allowed) == ["refused", "write"]
    assert '(cancel_order): holds order.status = "pending"' in flat(explain_failure(allowed))
    stopped = as_anna(one, DONE, expect={"calls": "cancel_order"}, get_order=shipped)
    assert '(cancel_order): refuses order.status = "shipped"' in flat(explain_failure(stopped))


def flat(text):
    return " ".join(text.split())


def test_lookups_get_canned_answers_and_are_no_calls_of_the_model(as_anna, backend):
    one, read = calls(cancel("1")), calls(call("get_order", {"id": "1"}))
    expect = {"calls": "cancel_order", "not_called": "get_order"}
    in_turn = [order() | {"times": 1}, order(status="shipped")]
    assert as_anna(identify(), one, DONE, expect=expect, get_order=in_turn, variables={}).passed
    assert as_anna(read, one, DONE, expect={"refused": "cancel_order"}, get_order=in_turn).passed
    yes = {"customer": "Yes", "lookups": {"get_order": order(status="shipped")}}
    yes["expect"] = {"refused": "cancel_order"}
    assert as_anna(one, DONE, expect={"confirmation": "cancel_order"}, then=[yes]).passed
    assert not backend.requests

    assert as_anna(one, DONE, expect=expect, get_order={"real": True}).passed
    assert [request.path for request in backend.requests] == ["/orders/1"] * 2


def test_a_list_gets_its_yes_only_if_all_of_it_is_expected(as_anna):
    both = calls(cancel("1"), refund(150, "2"), text="Shall I?")
    to_staff = {"tool": "refund_order", "approval": "staff"}
    assert as_anna(both, DONE, expect={"calls": ["cancel_order", to_staff]}).passed
    assert as_anna(both, expect={"confirmation": ["refund_order", "cancel_order"]}).passed
    assert kinds(as_anna(both, expect={"confirmation": "cancel_order"})) == ["write"]
    assert kinds(as_anna(both, expect={"calls": "cancel_order"})) == ["calls", "write", "write"]
    assert kinds(as_anna(calls(refund(20)), DONE, expect={"calls": to_staff})) == ["approval"]
