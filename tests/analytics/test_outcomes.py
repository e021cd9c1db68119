import json
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from itertools import groupby
from pathlib import Path

import pytest
import sqlalchemy as sa

from deskhand.actions.verdicts import Wait
from deskhand.analytics.outcomes import MAX_OPEN_QUESTIONS, assess
from deskhand.conversations import log
from deskhand.conversations.entries import (
    ApprovalChange,
    Attachment,
    Entry,
    Message,
    ModelStep,
    Note,
    OwnerChange,
    PhoneCall,
    Rating,
    Settlement,
    ToolCall,
    ToolResult,
    Update,
    parse_body,
)
from deskhand.conversations.tables import conversations
from tests.support.loopback import json_answer
from tests.support.scripted import call, calls, fails, says
from tests.support.shop import direct_booking_tool

START = datetime(2027, 1, 4, 9, tzinfo=UTC)
VEGAN, HOURS, TABLE = "Do you have a vegan menu?", "When do you open?", "Book a table for two"


def we(text, **fields):
    return Message("assistant", text, **fields)


def staff(text):
    return Message("staff", text)


def tool(name, outcome="ok", text="{}", arguments=None, trigger="model", **fields):
    made = ToolCall("c", name, arguments or {}, ModelStep(0), trigger=trigger)
    return [made, ToolResult("c", 0, outcome, text, **fields)]


def write(outcome="ok", **fields):
    return tool("book", outcome, action="Book", **fields)


def search(query, *passages):
    text = '{"passages":[{"text":"…"}]}' if passages else '{"passages":[],"note":"Nothing."}'
    return tool("searchKnowledge", text=text, arguments={"query": query})


def approval(status, by="customer", reason=None):
    return ApprovalChange(1, by, status, "book", "Book", reason=reason)


def waits(on):
    asked = [approval("pending", on)] if on in ("customer", "staff") else []
    return [*write("refused", text=Wait(on).result.text), *asked, Message("system", "Please…")]


def handoff(author="assistant", text="Reason: I cannot do it.", alarming=False):
    notice = Message("system", "I have passed this on.")
    return [Note(author, text, alarming=alarming), OwnerChange("staff", "auto"), notice]


def log_of(*steps):
    """Return entries that are a minute apart. A bare text is the customer's."""
    entries = []
    for body in (each for step in steps for each in (step if isinstance(step, list) else [step])):
        seq = len(entries) + 1
        match body:
            case str():
                body = Message("customer", body)
            case ToolCall():
                body = replace(body, step=ModelStep(seq - 1))
            case ToolResult():
                body = replace(body, call_seq=seq - 1)
        entries.append(Entry(seq, START + timedelta(minutes=seq), body))
    return entries


def summary(entries):
    found = assess(entries)
    assert (found.outcome == "handed_over") == (found.handoff_reason is not None)
    questions = [(each.text, each.reason) for each in found.open_questions]
    return [found.handoff_reason or found.outcome, *questions]


DUNNO, NINE = we("I do not know"), we("We open at nine.")
OUTAGE = handoff("system", "The assistant could not answer.", alarming=True)
BACK, TAKEN = OwnerChange("assistant", "auto"), OwnerChange("staff", "manual")
PHOTO = Message("customer", "", (Attachment("/files/a", "image/png"),))
LOST = Note("system", "A message was not delivered. Blocked.", alarming=True)
RESOLVED, UNANSWERED, NO_REQUEST = ["resolved"], ["unanswered"], ["no_request"]
VEGAN_OPEN = ["unanswered", (VEGAN, "no_answer")]
VEGAN_NOT_FOUND = ["unanswered", (VEGAN, "nothing_found")]

CASES = {
    "no answer and a complaint": ([VEGAN, DUNNO, "useless bot", we("Sorry.")], VEGAN_OPEN),
    "no answer": ([VEGAN, DUNNO], VEGAN_OPEN),
    "a complaint": ([VEGAN, NINE, "useless bot"], VEGAN_OPEN),
    "only a complaint": (["useless bot", we("Sorry. What do you need?")], UNANSWERED),
    "anger before any answer": (["I'm furious", we("Sorry. Why?"), HOURS, NINE], RESOLVED),
    "a complaint about a product": (["The charger is useless", we("Send it back.")], RESOLVED),
    "an empty search": ([VEGAN, search("vegan"), DUNNO, "useless bot"], VEGAN_NOT_FOUND),
    "an answer despite an empty search": ([VEGAN, search("v"), we("Yes.")], VEGAN_NOT_FOUND),
    "a second search that finds": ([HOURS, search("a"), search("b", 1), NINE], RESOLVED),
    "irrelevant passages": ([VEGAN, search("vegan", 1), DUNNO], VEGAN_OPEN),
    "thanks for no answer": ([VEGAN, DUNNO, "ok thanks", we("Bye!"), Rating("good")], VEGAN_OPEN),
    "an answer from the instructions": (["Hi", we("Hello!"), HOURS, NINE, "Thanks"], RESOLVED),
    "an answer with a question": ([HOURS, we("At nine. Do you want a table?")], RESOLVED),
    "a no is an answer": ([VEGAN, we("We don't have a vegan menu.")], RESOLVED),
    "one of several": ([HOURS, NINE, VEGAN, DUNNO, TABLE, write(), we("Booked.")], VEGAN_OPEN),
    "two messages at once": (
        [HOURS, VEGAN, we("At nine. I have no information on a vegan menu.")],
        VEGAN_OPEN,
    ),
    "asked twice": ([VEGAN, DUNNO, "do you have a VEGAN menu", DUNNO], VEGAN_OPEN),
    "rephrased": ([VEGAN, DUNNO, "Is the lunch menu vegan?", we("Yes, it is.")], RESOLVED),
    "rephrased, as said": ([VEGAN, DUNNO, "I mean food without meat", we("Yes.")], RESOLVED),
    "another topic in place of a person": (
        [VEGAN, we("I don't know. Do you want a person?"), "parking", search("parking", 1), NINE],
        VEGAN_OPEN,
    ),
    "a long complaint": (
        [VEGAN, NINE, "Useless bot, everybody wastes hours of precious life here", handoff()],
        ["assistant_decided", (VEGAN, "no_answer")],
    ),
    "a similar question": ([VEGAN, DUNNO, "Do you have a kids menu?", we("Yes.")], VEGAN_OPEN),
    "a question after thanks": (
        [HOURS, NINE, "Thanks. I also wonder about parking", DUNNO],
        ["unanswered", ("Thanks. I also wonder about parking", "no_answer")],
    ),
    "a long farewell": ([HOURS, NINE, "Thanks, my aunt will love it"], RESOLVED),
    "no reply": ([HOURS, NINE, VEGAN], UNANSWERED),
    "only an interim message": ([VEGAN, Message("system", "Soon.", interim=True)], UNANSWERED),
    "an undelivered answer": ([HOURS, NINE, LOST], UNANSWERED),
    "an undelivered aside": ([HOURS, NINE, Message("system", "?", interim=True), LOST], RESOLVED),
    "only a promise": ([VEGAN, we("Sure, let me check that for you.")], UNANSWERED),
    "only a greeting": ([VEGAN, we("Hello! How can I help you?")], UNANSWERED),
    "a bare greeting": ([VEGAN, we("Hello!")], UNANSWERED),
    "a bare apology": ([VEGAN, DUNNO, VEGAN, we("I'm sorry.")], VEGAN_OPEN),
    "not understood": ([VEGAN, we("Sorry, I don't understand.")], UNANSWERED),
    "a bare yes": ([VEGAN, we("Hello! Of course.")], RESOLVED),
    "an answer before a dash": ([HOURS, we("At nine - do you want a table?")], RESOLVED),
    "a contradiction": ([VEGAN, NINE, "No, that's wrong", we("Sorry.")], VEGAN_OPEN),
    "an unknown insult": ([HOURS, NINE, "you absolute turnip", we("I'm sorry.")], UNANSWERED),
    "an unknown insult, understood": (
        [HOURS, NINE, "Du Nase", we("Es tut mir leid, dass Sie unzufrieden sind. Ich lerne noch.")],
        UNANSWERED,
    ),
    "sympathy and an answer": (
        [HOURS, NINE, "My mug broke", we("I'm sorry to hear that. Returns are free.")],
        RESOLVED,
    ),
    "an apology and an answer": (
        [VEGAN, we("Yes."), HOURS, we("I apologize for the wait, we open at nine.")],
        RESOLVED,
    ),
    "one word, not known": (
        ["vegan", we("Hi! No idea. How can I help?")],
        ["unanswered", ("vegan", "no_answer")],
    ),
    "an unknown greeting": (["heylo", we("Hi! I am Ada. How can I help?")], NO_REQUEST),
    "one word, answered": (["parking", we("Hi! Parking is free. Anything else?")], RESOLVED),
    "a greeting by name": (["Hello Ada!", we("Hello! What can I do for you?")], NO_REQUEST),
    "nothing in the documents": ([VEGAN, search("v", 1), we("I can't find the menu.")], VEGAN_OPEN),
    "nothing in the records": ([HOURS, tool("get"), we("I can't find that shop.")], UNANSWERED),
    "a record, and what it lacks": (
        [HOURS, tool("get"), we("At nine. I don't have a closing time.")],
        RESOLVED,
    ),
    "a failed read that works the next time": (
        [HOURS, tool("get", "failed"), DUNNO, "Try again", tool("get"), NINE],
        RESOLVED,
    ),
    "a refused question": (["Can you refund it?", we("Sorry, I can't do that.")], UNANSWERED),
    "a refusal with a way out": (["Can you move it?", we("I can't, but the app can.")], RESOLVED),
    "a refusal after an answer": ([HOURS, NINE, "Refund me", we("I can't do that.")], UNANSWERED),
    "a refusal, and then an action": (["Refund me", we("I can't."), TABLE, write()], RESOLVED),
    "a promise that is kept": ([VEGAN, we("Let me check. Yes, we do.")], RESOLVED),
    "only asked back": ([TABLE, we("Sure! For which day?"), "ok thanks"], UNANSWERED),
    "asked for a number": (
        ["Where is my order?", we("I don't know your order number, could you give it?")],
        UNANSWERED,
    ),
    "asked back and answered": (
        ["Where is it?", search("it"), we("Which order?"), "4711", tool("get"), we("In Bonn.")],
        RESOLVED,
    ),
    "a bad rating": (
        [HOURS, NINE, "thanks", Rating("bad")],
        ["unanswered", (HOURS, "bad_rating")],
    ),
    "a corrected rating": ([HOURS, NINE, Rating("bad"), Rating("good")], RESOLVED),
    "a failed read": ([HOURS, tool("get", "failed"), we("Sorry, try later.")], UNANSWERED),
    "a failed read is no gap": ([HOURS, tool("get", "failed"), DUNNO], UNANSWERED),
    "a mistyped number": (
        [
            "Where is order 1?",
            tool("get", "failed", arguments={"id": 1}, rejected=True),
            we("Is that right?"),
            "2",
            tool("get", arguments={"id": 2}),
            we("In Bonn."),
        ],
        RESOLVED,
    ),
    "another way to the facts": (
        [HOURS, tool("get", "failed", rejected=True), tool("find"), NINE],
        RESOLVED,
    ),
    "a document after a failed read": (
        ["Where is order 1?", tool("get", "failed", rejected=True), search("order", 1), NINE],
        UNANSWERED,
    ),
    "small talk as a detail": (
        ["Is a table free?", we("When?"), "Morning", tool("tables"), we("Yes, at nine.")],
        RESOLVED,
    ),
    "a question after a failure": ([TABLE, write("failed"), VEGAN, DUNNO], VEGAN_OPEN),
    "the assistant will not do it": (["Refund me", we("I can't refund sale items.")], UNANSWERED),
    "sent elsewhere": ([VEGAN, we("I recommend calling the restaurant.")], VEGAN_OPEN),
    "a new request after a yes": (
        [HOURS, we("At nine. Want a table?"), "Yes, I need an invoice", DUNNO],
        ["unanswered", ("Yes, I need an invoice", "no_answer")],
    ),
    "an action": ([TABLE, write()], RESOLVED),
    "silence after a failure": ([TABLE, write("failed")], UNANSWERED),
    "a claim after a failure": ([TABLE, write("failed"), we("Booked!"), "thanks"], UNANSWERED),
    "a retry": ([TABLE, write("failed"), "Try again", write(), we("Booked.")], RESOLVED),
    "a success for another order": (
        [
            TABLE,
            write("failed", arguments={"id": 1}, rejected=True),
            write(arguments={"id": 2}),
            we("Done."),
        ],
        UNANSWERED,
    ),
    "a rule refuses": ([TABLE, write("refused", rule="Full."), we("We are full.")], UNANSWERED),
    "never confirmed": ([HOURS, NINE, TABLE, waits("customer"), HOURS, NINE], UNANSWERED),
    "a yes that is not understood": (
        [TABLE, waits("customer"), "That's him, yes please", search("That's him"), DUNNO],
        ["unanswered", (TABLE, "nothing_found")],
    ),
    "confirmed": ([TABLE, waits("customer"), "yes", approval("approved"), write()], RESOLVED),
    "declined": ([TABLE, waits("customer"), "no", approval("declined"), we("Fine.")], UNANSWERED),
    "declined after an answer": (
        [HOURS, NINE, TABLE, waits("customer"), "no", approval("declined")],
        RESOLVED,
    ),
    "withdrawn": (
        [HOURS, NINE, TABLE, waits("staff"), "withdraw", approval("lapsed", "staff", "withdrawn")],
        RESOLVED,
    ),
    "never proven": ([TABLE, waits("email_code"), "ann@example.com"], UNANSWERED),
    "proven": ([TABLE, waits("email_code"), "ann@example.com", "123456", write()], RESOLVED),
    "a photo": ([PHOTO, we("That is our blue mug.")], RESOLVED),
    "a photo that it cannot see": ([PHOTO, we("I can't open files.")], UNANSWERED),
    "nothing": ([], NO_REQUEST),
    "small talk": (
        ["/start ad1", we("Hi! How can I help?"), "test", DUNNO, "👋", "Heyyy, thanks!"],
        NO_REQUEST,
    ),
    "a start tool": (["Hi", tool("crm", trigger="conversation_start"), we("Hi!")], NO_REQUEST),
    "an end tool": ([HOURS, NINE, tool("crm", "unknown", trigger="conversation_end")], RESOLVED),
    "an update": ([VEGAN, Update("Shipped", "shop"), we("Shipped.", update_seq=2)], UNANSWERED),
    "a silent caller": ([PhoneCall("started"), we("Hello?"), PhoneCall("ended")], NO_REQUEST),
    "staff write first": ([TAKEN, staff("Your table is ready.")], NO_REQUEST),
    "a person, in words": (
        [HOURS, NINE, "I want to talk to a human", handoff()],
        ["customer_asked", (HOURS, "handoff")],
    ),
    "a person, by command": (
        ["/human", handoff("system", "…"), VEGAN],
        ["customer_asked", (VEGAN, "handoff")],
    ),
    "a person, after an action": ([TABLE, write(), "human please", handoff()], ["customer_asked"]),
    "a person, in vain": ([HOURS, NINE, "Get me a human", we("That is not possible.")], UNANSWERED),
    "a person is offered": (
        [VEGAN, we("I don't know. Do you want a person?"), "yes", handoff()],
        ["assistant_decided", (VEGAN, "no_answer")],
    ),
    "an offer is accepted at length": (
        [VEGAN, we("Only staff know. Shall I ask them?"), "Yes, my aunt is strict", handoff()],
        ["assistant_decided", (VEGAN, "handoff")],
    ),
    "the model names the question": (
        ["Refund my ticket", NINE, "No exceptions?", handoff(text="Reason: Wants a refund.")],
        ["assistant_decided", ("Refund my ticket", "handoff")],
    ),
    "a rule hands over": (
        [TABLE, write("refused", rule="Big."), handoff("system", "A rule stopped book: Big.")],
        ["rule", (TABLE, "handoff")],
    ),
    "an outage": ([HOURS, OUTAGE], ["fault", (HOURS, "handoff")]),
    "an outage that ends": ([HOURS, OUTAGE, BACK, NINE], RESOLVED),
    "handed back": ([HOURS, handoff(), BACK, NINE], ["assistant_decided", (HOURS, "handoff")]),
    "night cover": (
        [TABLE, handoff(), HOURS, NINE, VEGAN, DUNNO],
        ["assistant_decided", (TABLE, "handoff"), (VEGAN, "no_answer")],
    ),
    "staff approve": (
        [TABLE, waits("staff"), approval("approved", "staff"), write()],
        ["staff_decision"],
    ),
    "an unknown outcome": ([TABLE, write("unknown")], ["staff_decision"]),
    "sent again by staff": (
        [TABLE, write("unknown"), Settlement(1, "book", "resend", "Ben"), write()],
        ["staff_decision"],
    ),
    "staff step in": (
        [HOURS, NINE, TAKEN, staff("Ten.")],
        ["staff_stepped_in", (HOURS, "handoff")],
    ),
    "staff only look": ([HOURS, NINE, TAKEN, OwnerChange("assistant", "manual")], RESOLVED),
    "staff have it already": ([HOURS, staff("Ten.")], ["staff_stepped_in", (HOURS, "handoff")]),
}


@pytest.mark.parametrize("name", CASES)
def test_the_outcome_and_the_open_questions(name):
    steps, expected = CASES[name]

    assert summary(log_of(*steps)) == expected


def test_waits_end_with_a_real_answer_and_with_a_persons_first_message():
    soon = Message("system", "This takes longer.", interim=True)
    slow = assess(log_of(we("Welcome!"), HOURS, soon, NINE))
    passed_on = assess(log_of(HOURS, handoff(), "Hello?", staff("Ten."), staff("Bye.")))
    waiting = assess(log_of(HOURS, handoff()))

    assert (slow.to_first_answer, slow.to_person) == (timedelta(minutes=2), None)
    assert passed_on.to_first_answer == timedelta(minutes=5)
    assert passed_on.to_person == timedelta(minutes=3)
    assert (waiting.to_first_answer, waiting.to_person) == (None, None)


def test_a_question_gets_only_the_replies_of_staff_that_are_about_it():
    replies = staff("Refunded."), staff("And we cook vegan."), HOURS, staff("At nine.")
    entries = log_of(VEGAN, DUNNO, "Is there parking?", DUNNO, "Refund me", handoff(), *replies)
    texts = {each.seq: getattr(each.body, "text", "") for each in entries}

    found = assess(entries).open_questions

    assert {each.text: [texts[seq] for seq in each.staff_reply_seqs] for each in found} == {
        VEGAN: ["And we cook vegan."],
        "Is there parking?": [],
        "Refund me": ["Refunded.", "And we cook vegan."],
    }
    assert [(each.seq, each.at) for each in found] == [(e.seq, e.at) for e in entries[:5:2]]


def test_one_conversation_opens_only_a_few_questions():
    steps = ([f"Do you sell part {number}?", DUNNO] for number in range(50))

    assert len(assess(log_of(*steps)).open_questions) == MAX_OPEN_QUESTIONS


def test_the_logs_that_the_first_release_stored():
    stored = Path(__file__).parents[1] / "released" / "38ce822" / "rows.json"
    rows = json.loads(stored.read_bytes())["entries"]

    found = {
        id: summary([Entry(row["seq"], START, parse_body(row["body"])) for row in its])[0]
        for id, its in groupby(rows, lambda row: row["conversation_id"])
    }

    assert [found[id] for id in range(2, 11)] == [
        "no_request",  # "Hi"
        "resolved",  # a booking with its receipt
        *["unanswered"] * 2,  # never confirmed
        "staff_decision",  # an approval
        "unanswered",  # the code was never entered
        "staff_decision",  # an unknown outcome
        "customer_asked",
        "unanswered",  # no reply
    ]


def latest_log(conn):
    return log.read_all(conn, conn.scalar(sa.select(sa.func.max(conversations.c.id))), 0)


@pytest.mark.slow
def test_the_logs_that_the_server_writes(server, admin, backend, model):
    direct_booking_tool(admin, backend)
    book = calls(call("book", {"guests": 2}))

    def played(text, *steps):
        model.will(*steps)
        admin.chat().say(text)
        server.settle()
        return summary(server.run(server.app.db.read(latest_log)))

    for name in ("searchKnowledge", "sendImage"):
        assert played(VEGAN, calls(call(name, {"query": "vegan"})), says("No.")) == VEGAN_NOT_FOUND
    assert played(TABLE, book, says("Booked.")) == RESOLVED
    backend.answer = json_answer({"error": "We are full."}, 409)
    assert played(TABLE, book, says("We are full.")) == UNANSWERED
    passes_on = calls(call("turnOffAiMode", {"reason": "No menu at hand."}))
    assert played(VEGAN, passes_on) == ["assistant_decided", (VEGAN, "handoff")]
    assert played(f"/human {VEGAN}") == ["customer_asked", (VEGAN, "handoff")]
    assert played(VEGAN, fails(400)) == ["fault", (VEGAN, "handoff")]
