import time

from deskhand.accounts.tables import logins
from tests.support.scripted import says
from tests.support.server import server_sent_events


def test_a_handoff_reaches_the_stream_with_the_count_and_a_notice(admin, console):
    chat = admin.chat({"name": "Mia"})
    with console.stream("GET", "/inbox/events") as response:
        events = server_sent_events(response)
        assert next(events) == ("inbox", {"waiting": 0, "newest": []})
        chat.say("/human")
        (notice,) = next(data for _, data in events if data["waiting"] == 1)["newest"]

    assert (notice["conversation"], notice["title"]) == (chat.id, "Mia is waiting for staff")


def test_a_watched_conversation_announces_its_reply(admin, console, model):
    chat = admin.chat()
    model.will(says("It has shipped."))
    with console.stream("GET", f"/inbox/events?watch={chat.id}") as response:
        events = server_sent_events(response)
        assert next(data for name, data in events if name == "moved")["seq"] == 0
        chat.send("Where is it?")
        reply = next(data for _, data in events if data.get("reply"))

    assert (reply["conversation"], reply["seq"]) == (chat.id, 2)


def test_the_stream_ends_with_the_login(server, admin, console):
    chat = admin.chat()
    with console.stream("GET", "/inbox/events") as response:
        events = server_sent_events(response)
        next(events)
        server.run(server.app.db.write(lambda conn: conn.execute(logins.delete())))
        chat.say("/human")

        assert list(events) == []


def test_a_busy_account_is_reported_once_a_second_at_most(admin, console):
    chat, began = admin.chat(), time.monotonic()
    chat.change(owner="staff")
    with console.stream("GET", "/inbox/events") as response:
        for _ in range(10):
            chat.send("Still here", author="staff")
        chat.send("Me too")
        events = enumerate(server_sent_events(response))
        earlier = next(count for count, (_, data) in events if data["waiting"])

    assert earlier <= time.monotonic() - began
