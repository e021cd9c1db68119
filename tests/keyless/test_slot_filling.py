import json

import pytest

from deskhand.llm.interface import AssistantCalled, CallResult, CallSettled, ModelCall, ServerSaid
from tests.support.keyless import Chat, called, tool

DAY, COUNT = {"format": "date"}, {"type": "integer"}
CANCEL = tool("cancel", "Cancel", writes=True, booking_id="")
FIND = tool("find", "Find bookings", email="")


@pytest.mark.parametrize(
    ("properties", "message", "values"),
    [
        ({"start": DAY, "end": DAY}, "vom 3. bis 5. November", ["2026-11-03", "2026-11-05"]),
        ({"start": DAY, "end": DAY}, "from Monday for two nights", ["2026-10-26", "2026-10-28"]),
        ({"start": DAY, "nights": COUNT}, "Montag bis Donnerstag", ["2026-10-26", 3]),
        ({"start": DAY, "nights": COUNT}, "from Monday for one week", ["2026-10-26", 7]),
        ({"start": DAY, "days": COUNT}, "Monday to Wednesday", ["2026-10-26", 3]),
        ({"plate": "Licence plate, e.g. B-XY 123"}, "It is HH-K 4471", ["HH-K 4471"]),
        ({"adults": COUNT, "children": COUNT}, "ein Kind und drei Erwachsene", [3, 1]),
        ({"origin": "", "destination": ""}, "nach Bad Tölz von Ulm", ["Ulm", "Bad Tölz"]),
        ({"first_name": "", "last_name": ""}, "Ich heiße Ute Sommer", ["Ute", "Sommer"]),
        ({"name": ""}, "Guten Tag, wir kommen im August, Ute Sommer", ["Ute Sommer"]),
        ({"recipient": ""}, "Send it to Ada Lind please", ["Ada Lind"]),
        ({"weeks": COUNT}, "for a fortnight", [2]),
        ({"address": ""}, "Bitte an Eichweg 3, 89073 Ulm.", ["Eichweg 3, 89073 Ulm"]),
        ({"size": {"enum": ["small", "large"]}}, "nicht klein, sondern groß", ["large"]),
        ({"order_id": "", "zip": ""}, "10115, order 55012", ["55012", "10115"]),
        ({"breakfast": {"type": "boolean"}}, "without breakfast", [False]),
        ({"product": ""}, "Do you have the steel kettle?", ["steel kettle"]),
    ],
)
async def test_values_are_found_without_the_model(properties, message, values):
    reply = await Chat(tools=[tool("do", **properties)]).say(message, "do")
    assert called(reply)[1] == dict(zip(properties, values, strict=True))


async def test_a_corrected_month_keeps_the_day():
    chat = Chat(tools=[tool("do", start=DAY)])
    await chat.finish(await chat.say("On 12 November", "do"), "Free")
    assert called(await chat.say("Sorry, I meant December"))[1] == {"start": "2026-12-12"}


async def test_a_lookup_supplies_an_identifier_within_the_turn():
    chat = Chat(tools=[CANCEL, FIND])
    lookup = await chat.say("Cancel it, I am ada@example.com", "cancel")
    assert called(lookup) == ("find", {"email": "ada@example.com"})
    reply = await chat.finish(lookup, '{"bookings":[{"id":"B-1"}]}')
    assert called(reply) == ("cancel", {"booking_id": "B-1"})


async def test_of_several_records_the_customer_picks_one():
    chat = Chat(tools=[CANCEL, FIND])
    lookup = await chat.say("Cancel it, I am ada@example.com", "cancel")
    reply = await chat.finish(lookup, '{"bookings":[{"id":"B-1"},{"id":"B-2"}]}')
    assert "B-2" in reply.text
    assert called(await chat.say("The second one")) == ("cancel", {"booking_id": "B-2"})


async def test_an_option_is_picked_by_its_time_in_the_last_result():
    book = tool("book", writes=True, course={"enum": ["yoga", "judo"]})
    chat = Chat(tools=[tool("timetable"), book])
    courses = [{"name": "yoga", "time": "09:30"}, {"name": "judo", "time": "11:00"}]
    await chat.finish(await chat.say("What is on?", "timetable"), json.dumps(courses))
    assert called(await chat.say("Book the 11:00 one", "book")) == ("book", {"course": "judo"})


async def test_the_context_from_the_start_supplies_who_the_customer_is():
    chat = Chat(tools=[tool("call_back", name="", phone="")])
    context = json.dumps({"customer": {"name": "Ada Lind", "mobile": "+49 170 1234567"}})
    call, result = ModelCall("1", "start", {}), CallResult("1", "start", "ok", context)
    chat.history.append(AssistantCalled((call,), (result,), unasked=True))
    reply = await chat.say("Call me back", "call back")
    assert called(reply)[1] == {"name": "Ada Lind", "phone": "+49 170 1234567"}


async def test_a_write_that_staff_found_not_done_can_be_sent_again():
    chat = Chat(tools=[CANCEL])
    await chat.finish(await chat.say("Cancel B-17", "cancel"), "", "unknown")
    chat.history.append(ServerSaid("", CallSettled("cancel", took_effect=False)))
    assert called(await chat.say("Cancel B-17", "cancel")) == ("cancel", {"booking_id": "B-17"})
