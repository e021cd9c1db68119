import pytest

from deskhand.llm.interface import ONLY_FILES, AssistantSaid, CustomerFile, Usage
from tests.support.keyless import Chat, called, tool

PHONE = "+49 170 1234567"
BOOK = f"A table for 4 tomorrow at 20:00, my number is {PHONE}"
BOOK_SCRIPT = ("create reservation",)
BOOKING = {"time": "2026-10-25T20:00:00+01:00", "guests": 4, "phone": PHONE}
WARRANTY = ("custom_warranty_lookup", {"serial_number": "SN-48213"})


async def look_up(chat):
    question = "Is SN-48213 still under warranty?"
    return await chat.say(question, "warranty lookup")


async def test_a_question_becomes_a_call_with_its_usage_and_its_own_id():
    first, second = await look_up(Chat()), await look_up(Chat())
    assert called(first) == WARRANTY
    assert first.usage == Usage(10, 2, 1)
    assert first.calls[0].id != second.calls[0].id


@pytest.mark.parametrize(
    ("message", "question"),
    [
        (
            "Is my blender under warranty?",
            "Could you give me one more detail: The product's serial number?",
        ),
        ("Habe ich noch Garantie?", "Können Sie mir bitte noch diese Angabe nennen: Seriennummer?"),
    ],
)
async def test_a_missing_value_is_asked_for_and_the_answer_completes_the_call(message, question):
    chat = Chat()
    assert (await chat.say(message, "warranty lookup")).text.startswith(question)
    assert called(await chat.say("SN-48213.")) == WARRANTY


async def test_it_says_that_it_cannot_open_a_file_and_keeps_its_question():
    chat = Chat()
    invoice = CustomerFile("file_3_1", "invoice.pdf", "application/pdf", text="SN-11111")
    await chat.say("Is my blender under warranty?", "warranty lookup")
    assert (await chat.say(ONLY_FILES, files=(invoice,))).text.startswith("I can't open files")
    assert called(await chat.say("SN-48213.")) == WARRANTY


@pytest.mark.parametrize("invented", ["red kettle", "kett", "stock", "none", ""])
async def test_a_value_that_the_customer_did_not_give_is_never_sent(invented):
    chat = Chat(tools=[tool("hold_stock", writes=True, product="")])
    assert "product" in (await chat.say("Hold a kettle in stock", "hold stock", invented)).text


async def test_neither_a_time_nor_a_phone_number_holds_the_number_of_guests():
    message = f"A table tomorrow at 20:00, {PHONE}"
    assert "guests" in (await Chat().say(message, "create reservation")).text


async def test_a_call_is_filled_over_several_messages_with_a_correction():
    chat = Chat()
    reply = await chat.say("Ich möchte einen Tisch für morgen", "create reservation")
    assert reply.text.startswith("Um wie viel Uhr?")
    assert "Gäste?" in (await chat.say("20 Uhr")).text
    assert (await chat.say("drei")).text == "Wie lautet Ihre Telefonnummer?"
    reply = await chat.say(f"Doch vier, {PHONE}")
    assert called(reply) == ("create_reservation", BOOKING)


async def test_an_unclear_correction_is_asked_about():
    chat = Chat()
    await chat.say("A table for tomorrow at 20:00", "create reservation")
    assert (await chat.say("Sorry, better at 7")).text.startswith("At what time?")


async def test_the_customer_can_give_up():
    chat = Chat()
    await chat.say("A table for tomorrow at 20:00", "create reservation")
    reply = await chat.say("Never mind, 4 is too many")
    assert (reply.text, reply.opaque) == ("All right, I won't go on with that.", None)


async def test_a_new_question_is_not_taken_for_the_awaited_value():
    chat = Chat()
    await chat.say("Do you come to my town?", "service area check")
    assert called(await look_up(chat)) == WARRANTY


async def test_an_open_question_survives_a_remark():
    chat = Chat()
    await chat.say("Is it under warranty?", "warranty lookup")
    assert "serial number" in (await chat.say("Where is that printed?", "other")).text
    assert called(await chat.say("SN-48213")) == WARRANTY


async def test_an_open_question_lapses_when_its_tool_is_gone():
    chat = Chat()
    await chat.say("Is it under warranty?", "warranty lookup")
    chat.tools = []
    assert (await chat.say("SN-48213")).text == "I'm sorry, I can't help with that."


async def test_another_models_opaque_part_is_ignored():
    chat = Chat()
    chat.history.append(AssistantSaid("Hello", {"signature": "abc", "guided": 3}))
    assert called(await look_up(chat)) == WARRANTY


async def test_a_follow_up_repeats_the_read_but_never_reuses_its_value():
    chat = Chat()
    await chat.finish(await look_up(chat), "Covered.", prose=True)
    reply = await chat.say("And SN-100?")
    assert called(reply) == ("custom_warranty_lookup", {"serial_number": "SN-100"})
    await chat.finish(reply, "Expired.", prose=True)
    assert "serial number" in (await chat.say("And my other one?", "warranty lookup")).text


@pytest.mark.parametrize(
    ("result", "arguments"),
    [
        ('{"found":[{"customer_id":"C-7"}]}', [{"customer_id": "C-7"}]),
        ('{"found":[{"customer_id":"C-7"},{"customer_id":"C-8"}]}', []),
    ],
)
async def test_an_earlier_result_supplies_a_value_unless_it_holds_several(result, arguments):
    chat = Chat(tools=[tool("find"), tool("orders", customer_id="")])
    await chat.finish(await chat.say("Find me", "find"), result)
    assert [call.arguments for call in (await chat.say("My orders", "orders")).calls] == arguments


@pytest.mark.parametrize("outcome", ["ok", "unknown"])
async def test_a_write_that_may_have_run_is_not_repeated(outcome):
    chat = Chat()
    first = await chat.finish(await chat.say(BOOK, *BOOK_SCRIPT), "Booked.", outcome, prose=True)
    again = await chat.say(BOOK, *BOOK_SCRIPT)
    assert again.text == f"I have already sent that request. {first.text}"
    assert first.text in (await chat.say("Is that sorted?", "create reservation")).text


async def test_a_failed_write_can_be_tried_again():
    chat = Chat()
    await chat.finish(await chat.say(BOOK, *BOOK_SCRIPT), "HTTP 409 Conflict", "failed")
    assert called(await chat.say(BOOK, *BOOK_SCRIPT)) == ("create_reservation", BOOKING)


async def test_after_an_invalid_call_only_the_named_value_is_asked_again():
    chat = Chat()
    booking = await chat.say(BOOK, *BOOK_SCRIPT)
    reply = await chat.finish(booking, "Too many.", "invalid", faulty=("guests",))
    assert reply.text.endswith(
        "those details.\n\nCould you give me one more detail: Number of guests?"
    )
    assert called(await chat.say("2")) == ("create_reservation", BOOKING | {"guests": 2})


async def test_a_result_is_told_even_if_the_customer_wrote_meanwhile():
    chat = Chat()
    chat.record(await look_up(chat), "Covered.", prose=True)
    assert (await chat.say("Thanks a lot!")).text == "Covered.\n\nYou're welcome!"


async def test_a_greeting_needs_no_model_but_a_request_after_it_does():
    assert (await Chat().say("Hallo, wie geht's?")).text.startswith("Guten Tag! Ich kann Ihnen")
    assert "which day" in (await Chat().say("Hello, a table please", "create reservation")).text


async def test_without_a_fitting_tool_it_names_what_it_can_do():
    tools = [tool("other", "Orders"), tool("bulk", "Bulk", items={"type": "array"})]
    reply = await Chat(tools=tools).say("When do you open?", "other")
    assert reply.text == "I'm sorry, I can't help with that. I can help with: Orders."


async def test_a_free_text_parameter_gets_the_whole_message_though_the_model_reads_less():
    chat = Chat(tools=[tool("search", query="What to look for")])
    message = "How do returns work? " * 1500 + "Thanks"
    assert called(await chat.say(message, "search")) == ("search", {"query": message})
    assert len(chat.engine.requests[0][-1]["content"]) < 1100


async def test_a_name_fills_no_other_parameter():
    chat = Chat(tools=[tool("call_back", name="", city="", optional=["city"])])
    reply = await chat.say("I'm Ada McKay", "call back")
    assert called(reply)[1] == {"name": "Ada McKay"}


async def test_a_number_said_once_fills_one_parameter():
    count = {"type": "integer"}
    tools = [tool("room", adults=count, children=count, optional=["children"])]
    both = {"adults": 2, "children": 2}
    assert called(await Chat(tools=tools).say("2 adults", "room"))[1] == {"adults": 2}
    assert called(await Chat(tools=tools).say("2 adults, 2 kids", "room"))[1] == both


async def test_choices_and_yes_or_no_are_asked_with_their_options():
    chat = Chat(
        tools=[tool("ship", speed={"enum": ["next_day", "slow"]}, gift={"type": "boolean"})]
    )
    assert "speed (next day, slow)" in (await chat.say("Ship it", "ship")).text
    assert "gift (yes, no)" in (await chat.say("Next day")).text
    assert called(await chat.say("No, thanks"))[1] == {"speed": "next_day", "gift": False}


@pytest.mark.parametrize(
    ("properties", "message", "arguments"),
    [
        ({"date": "", "time": ""}, "Monday at 3pm", {"date": "2026-10-26", "time": "15:00"}),
        ({"time": "As HH:MM"}, "at 3pm", {"time": "15:00"}),
        ({"when": {"format": "date-time"}}, "today 3pm", {"when": "2026-10-24T15:00:00+02:00"}),
        (
            {"arrival": {"format": "date"}, "departure": "Date of departure"},
            "From 3 November to 5 November",
            {"arrival": "2026-11-03", "departure": "2026-11-05"},
        ),
    ],
)
async def test_days_and_times_take_the_form_of_the_schema(properties, message, arguments):
    chat = Chat(tools=[tool("visit", **properties)])
    assert called(await chat.say(message, "visit"))[1] == arguments
