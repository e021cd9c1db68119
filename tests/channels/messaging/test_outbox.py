import time

import pytest

from tests.channels.telegram.fake import error
from tests.channels.telegram.fixtures import texts
from tests.support.scripted import call, calls, says
from tests.support.server import eventually, the_chat
from tests.support.shop import booking_tool


@pytest.mark.slow
def test_a_long_reply_resumes_after_the_wait_and_nothing_overtakes_it(
    channel, telegram, admin, model
):
    def second_is_too_soon(_):
        attempts.append(time.monotonic())
        return error(429, "Too Many Requests", retry_after=2) if len(attempts) == 2 else None

    attempts = []
    telegram.trouble["sendMessage"] = second_is_too_soon
    model.will(says("a" * 4000 + "\n\n" + "b" * 4000), says("c"))
    telegram.say("One")
    eventually(telegram.failed_sends)
    telegram.say("Two")

    assert [text[0] for text in texts(telegram, 3)] == ["a", "b", "c"]
    assert attempts[2] - attempts[1] >= 2


def test_a_yes_written_before_the_question_went_out_is_no_consent(
    channel, telegram, admin, backend, model
):
    booking_tool(admin, backend, approval="customer")
    book = calls(call("book", {"guests": 2}))
    model.will(book, says("One moment."), book)
    telegram.go_down()
    telegram.say("A table for two")
    chat = the_chat(admin)
    eventually(lambda: admin.get(f"/channels/{channel['id']}").json()["problem"])

    telegram.say("yes")
    eventually(lambda: len(chat.texts("system")) == 2)
    telegram.recover()
    texts(telegram, 2)
    telegram.say("A table for two, I said")
    assert "Book a table" in texts(telegram, 3)[2]
    telegram.deliver(telegram.message(text="yes", date=int(time.time()) - 60))

    assert texts(telegram, 4)[3] == texts(telegram, 4)[2]
    assert backend.requests == []
