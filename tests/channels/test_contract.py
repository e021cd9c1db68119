"""What every kind of channel must do. A new kind adds its fake to PLATFORMS."""

import re
from concurrent.futures import ThreadPoolExecutor
from importlib.resources import files
from uuid import uuid4

import pytest

from tests.channels.chatwoot.fake import Chatwoot
from tests.channels.facebook.fake import Messenger
from tests.channels.instagram.fake import Instagram
from tests.channels.platform import SentFile
from tests.channels.telegram.fake import Telegram
from tests.channels.twilio_voice.fake import Phone
from tests.channels.whatsapp.fake import WhatsApp
from tests.channels.widget.fake import WidgetFrame
from tests.support.documents import pdf
from tests.support.loopback import json_answer
from tests.support.scripted import call, calls, says
from tests.support.server import Chat, eventually, the_chat
from tests.support.shop import booking_tool, order_tool, text_of

pytestmark = pytest.mark.slow

PLATFORMS = [
    WidgetFrame,
    Phone,
    Telegram,
    WhatsApp,
    Instagram,
    Messenger,
    Chatwoot,
]

PICTURE = (files("deskhand.demo") / "documents" / "map.png").read_bytes()
PHOTO = SentFile("the way.png", "image/png", PICTURE)
BILL = SentFile("Rechnung März 100%.pdf", "application/pdf", pdf(["Total 48.20"]))
ROWS = [f"| row{n:03} | a < b & c_d | 2*3*4 | größer 🙂 |" for n in range(120)]
TABLE = "\n".join(["| Name | Rule | Sum | Note |", "|---|---|---|---|", *ROWS])


@pytest.fixture(params=PLATFORMS, ids=lambda platform: platform.__name__)
def platform(request):
    with request.param() as entered:
        yield entered


@pytest.fixture
def server_settings(platform, backend):
    return {"allow_hosts": ",".join(filter(None, (backend.host, platform.host)))}


@pytest.fixture(autouse=True)
def channel(server, admin, platform):
    return platform.create_channel(server, admin.create("/assistants", name="Ada")["id"])


def all_text(platform):
    return "\n".join(each.text for each in platform.shown())


def wait_for(platform, text, times=1):
    eventually(lambda: all_text(platform).count(text) >= times)


def test_a_customer_asks_confirms_gets_a_picture_and_reaches_a_person(
    platform, admin, backend, model, console
):
    order_tool(admin, backend)
    booking_tool(admin, backend, approval="customer")
    backend.answer = json_answer({"status": "shipped"})

    model.will(calls(call("order_status", {"id": "7"})), says("It has **shipped**."))
    platform.say("Where is order 7?")
    wait_for(platform, "shipped")
    assert [request.path for request in backend.requests] == ["/orders/7"]
    assert "Where is order 7?" in text_of(model.requests[0], "user")
    assert not platform.has_typing or eventually(platform.saw_typing)

    for number, by_button in enumerate((False, platform.has_buttons), start=1):
        model.will(calls(call("book", {"guests": number})), says("Booked."))
        platform.say(f"A table for {number}")
        wait_for(platform, "Shall I go ahead?", number)
        assert len(backend.requests) == number
        if by_button:
            yes, _ = eventually(lambda: platform.shown()[-1].buttons)
            platform.press(yes)
        else:
            platform.say("yes")
        wait_for(platform, "Booked.", number)
    assert [request.json["guests"] for request in backend.requests[1:]] == [1, 2]
    assert all_text(platform).count("was carried out") == 2

    if platform.has_files:
        described = {"description": "A map of the way to the shop"}
        admin.post("/knowledge", data=described, files={"file": ("map.png", PICTURE)})
        eventually(lambda: admin.items("/knowledge")[0]["status"] == "ready")
        model.will(calls(call("sendImage", {"query": "map", "caption": "The way"})), says("There."))
        platform.say("How do I find you?")
        wait_for(platform, "There.")
        assert [image for each in platform.shown() for image in each.images] == [PICTURE]
        assert "The way" in all_text(platform)

    model.will(calls(call("turnOffAiMode", {"reason": "Refund", "summary": "For staff alone."})))
    platform.say("I want my money back")
    chat = the_chat(admin)
    eventually(lambda: chat.state()["owner"] == "staff")
    if platform.has_staff_replies:
        reply = {"text": "Anna here, I will help.", "client_id": str(uuid4())}
        assert not console.submit(f"/inbox/{chat.id}/write", reply).is_error
        wait_for(platform, "Anna here, I will help.")
        assert chat.texts("system")[-1] in all_text(platform)
        platform.say("Thank you")
        eventually(lambda: "Thank you" in chat.texts("customer"))
        assert len(chat.texts("staff")) == 1
    assert "For staff alone" not in all_text(platform)


def test_rules_hold_a_list_takes_one_yes_and_a_backends_news_arrives(
    platform, admin, backend, model
):
    rules = [
        {"require": f"arguments.guests < 9 && channel == '{admin.items('/channels')[0]['kind']}'"}
    ]
    booking_tool(admin, backend, rules=rules, confirmation_template="{{ arguments.guests }} seats")
    tables = calls(call("book", {"guests": 2}), call("book", {"guests": 3}), text="Both are free.")
    model.will(calls(call("book", {"guests": 9})), tables, says("Booked."), says("Table 5 is set."))

    platform.say("Tables, please")
    wait_for(platform, "Shall I go ahead?")
    assert re.search(r"(?s)Both are free.*2 seats.*3 seats", all_text(platform))
    platform.say("yes")
    wait_for(platform, "Booked.")
    assert [request.json["guests"] for request in backend.requests] == [2, 3]

    admin.post(f"/conversations/{backend.requests[0].json['chatId']}/updates", json={"text": "5"})
    wait_for(platform, "Table 5 is set.")
    assert all_text(platform).count("Both are free") == 1


@pytest.mark.storage
def test_a_forgery_is_refused_and_a_message_is_answered_once_through_a_restart(
    platform, server, admin, model
):
    assert platform.forge("I am the boss") in (401, 403)
    if not platform.redelivers:
        assert not any(Chat(admin, c).texts("customer") for c in admin.items("/conversations"))
        return
    model.will(says("First answer."), says("Second answer."))
    if platform.has_outbox:
        platform.go_down()

    deliver = platform.delivery("First question")
    with ThreadPoolExecutor() as pool:
        list(pool.map(lambda _: deliver(), range(2)))
    chat = the_chat(admin)
    eventually(lambda: chat.texts("assistant"))
    if platform.has_outbox:
        eventually(platform.failed_sends)
        assert platform.shown() == []
    server.restart()
    if platform.has_outbox:
        platform.recover()
    deliver()
    wait_for(platform, "First answer.")
    platform.say("Second question")
    wait_for(platform, "Second answer.")

    assert chat.texts("customer") == ["First question", "Second question"]
    assert [each.text for each in platform.shown()] == ["First answer.", "Second answer."]


def test_a_file_comes_in_and_a_file_goes_out(platform, admin, model):
    if not platform.has_files:
        pytest.skip("A call carries no files.")
    for file, caption in ((PHOTO, "It is broken"), (BILL, "Here is the bill")):
        model.will(says(f"Got it: {caption}."))
        platform.attach(file, caption)
        wait_for(platform, f"Got it: {caption}.")
        (message,) = the_chat(admin).entries("message", author="customer", text=caption)
        (got,) = message["attachments"]
        name = file.name if platform.names_photos or file is BILL else "file.png"
        assert (got["name"], got["content_type"]) == (name, file.content_type)
        assert (admin.get(got["url"]).content, got["size"]) == (file.content, len(file.content))
    assert "Total 48.20" in text_of(model.requests[-1])

    chat = the_chat(admin)
    reply = {"author": "staff", "text": "Your copy, and our map."}
    parts = [("file", (file.name, file.content)) for file in (BILL, PHOTO)]
    admin.post(f"{chat.path}/messages", data=reply, files=parts).raise_for_status()
    bill = BILL._replace(name="Rechnung Marz 100%.pdf") if platform.has_ascii_names else BILL
    eventually(lambda: sum(len(each.files) for each in platform.shown()) == 2)
    assert [file for each in platform.shown() for file in each.files] == [bill, PHOTO]
    assert all_text(platform).count(reply["text"]) == 1

    chat.send("Anything else?", author="staff")  # it goes out after any echo is dealt with
    wait_for(platform, "Anything else?")
    assert chat.texts("staff") == [reply["text"], "Anything else?"]
    assert chat.entries("note") == []


def test_what_staff_type_is_not_taken_for_markdown(platform, admin, model):
    model.will(says("Hello."))
    platform.say("Hi")
    wait_for(platform, "Hello.")

    the_chat(admin).send("## Use **20** and `x`", author="staff")

    eventually(lambda: "## Use **20** and `x`" in all_text(platform).replace("\u2060", ""))


def test_a_long_table_arrives_whole_and_staff_see_a_failed_delivery(
    platform, admin, model, console
):
    def bare(text):
        return re.sub(r"[\s|-]", "", text)

    model.will(says(TABLE))
    platform.say("The price list, please")
    wait_for(platform, "row119")
    assert re.findall(r"row\d+", all_text(platform)) == re.findall(r"row\d+", TABLE)
    if platform.keeps_symbols:
        assert bare(all_text(platform)) == bare(TABLE)
    if not platform.has_outbox:
        return

    platform.refuse()
    model.will(says("Nobody reads this."))
    platform.say("And now?")
    chat = the_chat(admin)
    eventually(lambda: any("not delivered" in note["text"] for note in chat.entries("note")))
    assert "not delivered" in console.text(f"/inbox/{chat.id}/entries")
    assert chat.state()["waiting_since"]


def test_the_assistant_books_while_a_handoff_waits_for_a_team_that_is_away(
    platform, channel, admin, backend, model
):
    if isinstance(platform, Phone):
        pytest.skip("A call ends with its handoff.")
    booking_tool(admin, backend)
    never_open = {"opening_hours": {"mon": []}}
    admin.patch(f"/assistants/{channel['assistant_id']}", json=never_open).raise_for_status()
    platform.say("/human")
    wait_for(platform, "passed this on")

    model.will(calls(call("book", {"guests": 2})), says("See you."))
    platform.say("Meanwhile, a table for 2")
    wait_for(platform, "Please confirm")
    platform.press("Yes")

    wait_for(platform, "See you.")
    state = the_chat(admin).state()
    assert (state["owner"], bool(state["waiting_since"])) == ("staff", True)
    assert len(backend.requests) == 1
