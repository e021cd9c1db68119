import pytest
import pytest_asyncio

from deskhand.base.settings import load_settings
from deskhand.keyless.options import find_option
from deskhand.keyless.similarity import Similarity
from deskhand.keyless.slots import tool_slots
from deskhand.llm.embedding import local
from deskhand.llm.local.model import EMBEDDED, LocalModel
from tests.support.keyless import BUILT_IN, TOOLS, Chat, called, tool

pytestmark = [pytest.mark.full, pytest.mark.alone, pytest.mark.asyncio(loop_scope="module")]

PHONE = "+49 170 1234567"
WARRANTY = ("custom_warranty_lookup", {"serial_number": "SN-48213"})


@pytest_asyncio.fixture(scope="module", loop_scope="module")
async def embedder():
    embedder = local.LocalEmbedder(local.EMBEDDED, load_settings().cache_dir)
    yield embedder
    await embedder.aclose()


@pytest_asyncio.fixture(scope="module", loop_scope="module")
async def chat_with(embedder):
    model = LocalModel(EMBEDDED, load_settings().cache_dir)
    await model.prepare()
    yield lambda tools: Chat(model.engine, tools, embedder)
    await model.aclose()


@pytest.mark.parametrize(
    ("messages", "call"),
    [
        (["Is SN-48213 still under warranty?"], WARRANTY),
        (["Hat SN-48213 noch Garantie?"], WARRANTY),
        (["Habe ich noch Garantie?", "Die Seriennummer ist SN-48213"], WARRANTY),
        (["Do you serve 10115?"], ("custom_service_area_check", {"postal_code": "10115"})),
        ([f"Can you find my account? {PHONE}"], ("lookup_customer", {"phone": PHONE})),
        (
            ["A table for 4 tomorrow at 20:00, please", f"My phone number is {PHONE}"],
            (
                "create_reservation",
                {"time": "2026-10-25T20:00:00+01:00", "guests": 4, "phone": PHONE},
            ),
        ),
    ],
)
async def test_the_embedded_model_arrives_at_the_right_call(chat_with, messages, call):
    chat = chat_with(TOOLS)
    *questions, last = [await chat.say(message) for message in messages]
    assert not any(reply.calls for reply in questions)
    assert called(last) == call


@pytest.mark.parametrize(
    "question",
    ["How long is the warranty?", "When are you open?", "Wie entkalke ich die Maschine?"],
)
async def test_the_embedded_model_takes_a_general_question_to_the_knowledge(chat_with, question):
    reply = await chat_with(TOOLS + BUILT_IN).say(question)
    assert called(reply) == ("searchKnowledge", {"query": question})


async def test_the_embedded_model_points_at_a_value_that_no_pattern_finds(chat_with):
    taxi = tool("taxi", "Order a taxi", writes=True, destination="Where to go")
    reply = await chat_with([taxi]).say("We need a taxi to the airport")
    assert called(reply) == ("taxi", {"destination": "airport"})


@pytest.mark.parametrize(
    ("message", "hands_off"),
    [
        ("Could one of your colleagues deal with this instead?", True),
        ("Bitte an einen Mitarbeiter weiterleiten.", True),
        ("Could somebody else pick up my order?", False),
        ("Ihre Mitarbeiterin war sehr nett.", False),
    ],
)
async def test_a_request_for_a_person_is_told_from_a_mention(chat_with, message, hands_off):
    reply = await chat_with(TOOLS + BUILT_IN).say(message)
    assert any(call.tool == "turnOffAiMode" for call in reply.calls) is hands_off


@pytest.mark.parametrize(
    ("message", "option"),
    [("jap, passt", None), ("Mist, da hab ich ja Zahnarzt", None), ("Boxen", "boxing")],
)
async def test_a_filler_word_names_no_option(embedder, message, option):
    (course,) = tool_slots(tool("book", course={"enum": ["yoga", "pilates", "boxing"]}))
    found = await find_option(course, message, Similarity(embedder), asked=False, current="yoga")
    assert found == option
