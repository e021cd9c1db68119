import re
import signal
from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

import pytest

from deskhand.demo import business
from tests.support.process import ServerProcess, run_deskhand
from tests.support.scripted import call, calls, fails, says
from tests.support.server import Client

pytestmark = pytest.mark.slow

WARRANTY = "custom_warranty_lookup"


def test_every_tool_of_the_demo_reaches_its_backend(env, model):
    tomorrow = datetime.now(ZoneInfo(business.TIMEZONE)) + timedelta(days=1)
    booking = {"time": tomorrow.isoformat(timespec="seconds"), "guests": 4, "phone": "030 23125101"}
    lookups = calls(
        call(WARRANTY, {"serial_number": "SN-48213"}),
        call(WARRANTY, {"serial_number": "sn 10577"}),
        call(WARRANTY, {"serial_number": "SN-1"}),
        call("custom_service_area_check", {"postal_code": "10115"}),
        call("custom_service_area_check", {"postal_code": "80331"}),
        call("lookup_customer", {"phone": "030 23125101"}),
    )
    model.will(lookups, says("Found."), calls(call("create_reservation", booking)), says("Booked."))

    questions = ("--ask", "Look", "--ask", "Book for 030 23125101", "--ask", "yes")
    done = run_deskhand("demo", "--port", 0, *questions, env=env)

    assert done.returncode == 0, done.stderr
    for expected in (
        "SN-48213 is still under warranty, until",
        "SN-10577 is no longer under warranty",
        "No product has the serial number SN-1.",
        "Yes, we serve the postal code 10115 in Berlin.",
        "80331 is outside our service area",
        '"first_name":"Anna"',
        'create_reservation ok: {"result":"A table for 4 is booked',
        "Phone: 030 23125101",
        "create_reservation: approved",
        "Notice: A table for 4 is booked",
    ):
        assert expected in done.stdout
    assert done.stdout.endswith("Kestrel: Booked.\n")


def test_the_demos_rules_guard_its_orders(env, model):
    def order(tool, number, **more):
        return call(f"{tool}_order", {"order_number": f"KC-{number}", **more})

    refund, identify = order("refund", 1003, amount=60), {"phone": "030 23125101"}
    forbidden = order("get", 2001), order("cancel", 2001), order("cancel", 1002)
    model.will(calls(order("cancel", 1001)), calls(call("lookup_customer", identify)))
    model.will(calls(*forbidden), says("Sorry."))
    model.will(calls(order("cancel", 1001), refund, text="Both can be done."), says("Done."))
    model.will(calls(order("refund", 1003, amount=50)))

    asks = [part for text in ("Try", "Both", "yes", "More", "yes") for part in ("--ask", text)]
    done = run_deskhand("demo", "--port", 0, *asks, env=env)

    assert done.returncode == 0, done.stderr
    refused, question, listed, _, second_refund = done.stdout.split("You: ")[1:]
    assert "Please tell me your phone number first" in refused
    assert refused.count("That order belongs to another customer.") == 2
    assert "has already shipped" in refused
    assert "Kestrel Duo" not in refused
    assert re.search(r"Kestrel: Both can be done.\n.*€44.40.*€60.00 of €249.00", question, re.S)
    assert "cancel_order, refund_order: approved" in listed
    assert "Notice: Order KC-1001 is cancelled." in listed
    assert "Notice: We have refunded €60.00" in listed
    assert "Waiting for staff to approve" in second_refund


def test_the_knowledge_is_ready_for_the_first_question(env, model):
    search = call("searchKnowledge", {"query": "descale"})
    model.will(calls(search, call("sendImage", {"query": "map"})), says("There."))
    done = run_deskhand("demo", "--port", 0, "--ask", "Help", env=env)
    assert done.returncode == 0, done.stderr
    assert "Descale the machine every three months." in done.stdout
    assert '"sent":true,"title":"Map to the café"' in done.stdout


def test_a_question_without_an_answer_gives_a_failing_status(env, model):
    model.will(fails(401))
    done = run_deskhand("demo", "--ask", "Hello", env=env)
    assert done.returncode == 1
    assert "could not answer" in done.stdout


def test_demos_serve_side_by_side_without_input_and_leave_nothing_behind(env, tmp_path, backend):
    temporary = tmp_path / "temporary"
    temporary.mkdir()
    env |= {"TMPDIR": temporary, "DESKHAND_DATABASE_URL": f"postgresql://{backend.host}/real"}
    with ServerProcess(env, "demo") as first, ServerProcess(env, "demo") as second:
        first.wait_for("until interrupted")
        assert business.SUGGESTIONS[0] in first.output
        assert "--sample-week" in first.output
        with Client(first.url, first.wait_for(r"dh_\S+")[0]) as admin:
            assert len(admin.items("/tools")) == 7
            shop = admin.get(first.wait_for(r"Sample shop +(\S+)")[1])
            assert admin.items("/channels")[0]["script_tag"] in shop.text
            console = admin.get(first.wait_for(r"Console +(\S+)")[1])
            assert "deskhand_login" in console.cookies
            assert "Sample week" not in admin.get(f"{first.url}/console/overview").text
            own = {"title": "Own", "description": "The user's own."}
            admin.create("/tools", **own, endpoint_url=backend.url)
            unlisted = admin.post("/tools", json=own | {"endpoint_url": second.url})
            assert "DESKHAND_ALLOW_HOSTS" in unlisted.text
        assert (first.terminate(signal.SIGINT), second.terminate()) == (0, 0)
    assert not env["DESKHAND_DATA_DIR"].exists()
    assert list(temporary.iterdir()) == []


@pytest.mark.full
@pytest.mark.parametrize(
    ("serial_number", "answer"),
    [
        ("SN-48213", r"is still under warranty, until \d"),
        ("SN-99999", r"No product has the serial"),
    ],
)
@pytest.mark.alone
def test_the_embedded_model_looks_up_a_warranty_and_tells_the_truth(serial_number, answer):
    question = f"Is {serial_number} still under warranty?"
    done = run_deskhand("demo", "--ask", question, env={}, timeout=3600)  # it may have to download
    assert done.returncode == 0, done.stderr
    assert f'→ {WARRANTY} {{"serial_number": "{serial_number}"}}' in done.stdout
    assert re.search(answer, done.stdout.partition("\nKestrel: ")[2])
    assert "for trying Deskhand out" in done.stderr


@pytest.mark.full
@pytest.mark.alone
def test_the_embedded_model_answers_from_the_knowledge_sends_the_image_and_hands_off():
    questions = ("How long is the warranty?", *business.SUGGESTIONS[-2:])
    asks = [part for question in questions for part in ("--ask", question)]
    done = run_deskhand("demo", *asks, env={"DESKHAND_EMBEDDER": ""}, timeout=3600)
    assert done.returncode == 0, done.stderr
    answer, image, handoff = done.stdout.split("You: ")[1:]
    assert "lasts three years" in answer.partition("\nKestrel: ")[2]
    assert "Source: After your purchase" in answer
    assert re.search(r"Kestrel: http://\S+/files/", image)
    assert "Note for staff: Reason: The customer asked for a person." in handoff
    assert "went to staff" in done.stderr
    assert "Loading the embedder." in done.stderr


@pytest.mark.full
@pytest.mark.alone
def test_the_embedded_model_books_a_table_after_one_yes():
    wish = "Please book a table for 4 tomorrow at 7 pm. My number is +49 30 23125101."
    done = run_deskhand("demo", "--ask", wish, "--ask", "yes", env={}, timeout=3600)
    assert done.returncode == 0, done.stderr
    question, answer = done.stdout.split("You: ")[1:]
    assert "Please confirm:" in question
    assert ("is booked" in question, answer.count("Notice: A table for 4 is booked")) == (False, 1)
