import json

import pytest

from deskhand.keyless import builtin
from deskhand.tools.fields import slugs
from deskhand.tools.truncation import truncate_json
from tests.support.keyless import BUILT_IN, TOOLS, Chat, called, tool

HOURS = json.dumps({"passages": [{"title": "Hours", "text": "We open at 8."}]})
NOTHING = json.dumps({"passages": []})


@pytest.fixture
def chat():
    return Chat(tools=TOOLS + BUILT_IN)


def test_the_names_are_those_of_the_built_in_tools():
    assert set(builtin.BUILT_IN) == {*slugs.BUILT_IN, slugs.WITHDRAW}


async def test_only_the_business_tools_are_listed(chat):
    assert (await chat.say("Hi")).text.endswith("Customer lookup, Reservations.")


async def test_a_request_for_a_person_interrupts_a_call_and_staff_get_a_summary(chat):
    await chat.say("A table for tomorrow", "create reservation")
    name, arguments = called(await chat.say("Let me talk to a person"))
    assert (name, arguments["reason"]) == ("turnOffAiMode", "The customer asked for a person.")
    assert '"A table for tomorrow"' in arguments["summary"]
    assert arguments["summary"].endswith("Begun but not sent: create reservation.")


@pytest.mark.parametrize("choice", ["other", "warranty lookup"])
async def test_a_general_question_is_answered_from_the_knowledge(chat, choice):
    search = await chat.say("When are you open?", choice)
    assert called(search) == ("searchKnowledge", {"query": "When are you open?"})
    reply = await chat.finish(search, HOURS)
    assert (reply.text, reply.opaque) == ("We open at 8.\nSource: Hours", None)


async def test_the_chosen_tool_has_its_turn_when_the_knowledge_has_nothing(chat):
    search = await chat.say("When does the warranty end?", "warranty lookup")
    assert (await chat.finish(search, NOTHING)).text.startswith("Could you give me one more detail")
    assert called(await chat.say("SN-48213"))[0] == "custom_warranty_lookup"


@pytest.mark.parametrize("choice", ["other", "service area check"])
async def test_a_call_goes_on_after_a_question_in_between(chat, choice):
    await chat.say("Please check my warranty", "warranty lookup")
    reply = await chat.finish(await chat.say("When are you open?", choice), HOURS)
    assert reply.text.startswith("We open at 8.")
    assert reply.text.endswith("serial number?")
    assert called(await chat.say("SN-48213"))[0] == "custom_warranty_lookup"


async def test_a_question_about_another_day_does_not_move_a_booking(chat):
    await chat.say("A table for tomorrow", "create reservation")
    reply = await chat.finish(await chat.say("Are you open on Monday?", "other"), HOURS)
    assert reply.opaque["guided"]["days"] == {"time": "2026-10-25"}
    reply = await chat.say("How about Monday?")
    assert reply.opaque["guided"]["days"] == {"time": "2026-10-26"}


async def test_a_long_passage_is_cut_to_what_was_asked_even_in_a_shortened_result(chat):
    text = "We roast daily. " * 40 + "Descaling takes an hour. Rinse twice."
    passages = [{"title": "Care", "page": 3, "text": text}] * 40
    search = await chat.say("How do I descale?", "other")
    reply = await chat.finish(search, truncate_json({"passages": passages}, 25_000))
    assert reply.text == "Descaling takes an hour. Rinse twice.\nSource: Care, page 3"


@pytest.mark.parametrize("outcome", ["ok", "failed"])
async def test_without_an_answer_a_person_is_offered_and_a_yes_hands_over(chat, outcome):
    reply = await chat.finish(await chat.say("Do you sell tea?", "other"), NOTHING, outcome)
    assert reply.text.startswith("I'm sorry")
    assert reply.text.endswith("Would you like to talk to a person?")
    assert called(await chat.say("Yes, please!"))[0] == "turnOffAiMode"


@pytest.mark.parametrize("answer", ["No thanks", "Thanks"])
async def test_an_offer_of_a_person_that_is_not_taken_lapses(chat, answer):
    await chat.finish(await chat.say("Do you sell tea?", "other"), NOTHING)
    reply = await chat.say(answer)
    assert (reply.calls, reply.opaque) == ((), None)


@pytest.mark.parametrize(
    ("result", "text"),
    [
        ({"sent": True, "title": "Map"}, "I have sent you the image “Map”."),
        ({"sent": False}, "I'm sorry, I have no image of that."),
    ],
)
async def test_an_image_is_said_to_be_sent_only_if_it_was(chat, result, text):
    reply = await chat.say("Can you send me a map?")
    assert called(reply)[0] == "sendImage"
    assert (await chat.finish(reply, json.dumps(result))).text.startswith(text)


async def test_a_business_tool_about_photos_comes_before_the_images():
    chat = Chat(tools=[tool("print_photos", "Prints", "Orders photo prints."), *BUILT_IN])
    assert called(await chat.say("I want my photos printed", "print photos"))[0] == "print_photos"


async def test_an_earlier_conversation_is_quoted(chat):
    reply = await chat.say("What did we discuss last time?")
    assert called(reply)[0] == "searchPreviousConversations"
    past = {"messages": [{"date": "2026-10-01", "author": "customer", "text": "It leaks."}]}
    assert (await chat.finish(reply, json.dumps(past))).text.endswith("2026-10-01, you: It leaks.")
