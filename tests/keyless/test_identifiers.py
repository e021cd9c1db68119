"""Identifiers that one tool gives and another takes."""

from deskhand.keyless.identifiers import find_lookups
from deskhand.keyless.slots import tool_slots
from tests.support.keyless import Chat, called, tool

ORDER = tool(
    "find_order",
    "Find an order",
    "Gives an order with its tracking number.",
    order_number="The order number, such as A-1001",
)
PARCEL = tool(
    "track_parcel", "Track a parcel", "Where a parcel is.", tracking_number="The tracking number"
)
CANCEL = tool("cancel_order", "Cancel an order", "Cancels it.", writes=True, orderId="The order id")
WEATHER = tool("weather", "Weather", "The forecast.", city="The city")
TOOLS = [ORDER, PARCEL, CANCEL, WEATHER]


def test_only_a_read_that_speaks_of_the_thing_supplies_it():
    [tracking_number], [order_id] = tool_slots(PARCEL), tool_slots(CANCEL)
    assert find_lookups(tracking_number, PARCEL, TOOLS) == [ORDER]
    assert not {"cancel_order", "weather"} & {t.name for t in find_lookups(order_id, CANCEL, TOOLS)}


async def test_a_missing_identifier_is_looked_up_within_the_turn():
    chat = Chat(tools=TOOLS)
    lookup = await chat.say("Where is the parcel for order A-2002?", "track parcel")
    assert called(lookup) == ("find_order", {"order_number": "A-2002"})

    reply = await chat.finish(lookup, '{"status": "shipped", "tracking_number": "ZX4471"}')

    assert called(reply) == ("track_parcel", {"tracking_number": "ZX4471"})


async def test_an_identifier_is_known_under_another_tools_name_for_it():
    chat = Chat(tools=TOOLS)
    await chat.finish(await chat.say("Find order A-2002", "find order"), '{"status": "open"}')
    assert called(await chat.say("Please cancel the order", "cancel order")) == (
        "cancel_order",
        {"orderId": "A-2002"},
    )
