import pytest

from deskhand.keyless import intents
from deskhand.keyless.handoff import matches_handoff_pattern
from deskhand.keyless.intents import find_search_term


@pytest.mark.parametrize(
    "message",
    [
        "I'd like to talk to a person.",
        "can i speak with someone about my invoice",
        "HUMAN!",
        "Real person please",
        "I don't want a bot, get me a human",
        "Why can't I talk to a real person?",
        "Put me through to customer service",
        "Ich möchte mit einem Menschen sprechen.",
        "Kann ich bitte einen Mitarbeiter sprechen?",
        "Verbinden Sie mich bitte mit einer Mitarbeiterin",
        "Mitarbeiter bitte",
        "Je veux parler à un conseiller",
        "Quiero hablar con una persona",
        "Хочу поговорити з людиною",
    ],
)
def test_a_request_for_a_person_is_recognised(message):
    assert matches_handoff_pattern(message)


@pytest.mark.parametrize(
    "message",
    [
        "A table for one person",
        "one person",
        "Ich möchte einen Tisch für eine Person",
        "I need a descaling agent",
        "Are you a real person?",
        "I don\u2019t want to talk to a person",
        "Do I have to speak to someone to return it?",
        "I have to talk to my manager first",
        "Ich möchte nicht mit einem Mitarbeiter sprechen",
        "Ihr Mitarbeiter war sehr freundlich",
    ],
)
def test_a_mention_of_a_person_is_no_request(message):
    assert not matches_handoff_pattern(message)


@pytest.mark.parametrize(
    ("message", "word"),
    [
        ("Can you send me a map?", "map"),
        ("Photo of the café?", "Photo"),
        ("Haben Sie ein Bild davon?", "Bild"),
        ("Can I send you a photo of the damage?", None),
        ("Kann ich bitte mit Karte zahlen?", None),
        ("The display shows no picture", None),
    ],
)
def test_an_image_is_wanted_only_when_it_is_asked_for(message, word):
    assert intents.requested_image(message) == word


@pytest.mark.parametrize(
    ("message", "thing"),
    [
        ("Do you still have the blue kettle in stock?", "blue kettle"),
        ("Habt ihr noch den Wanderrucksack da?", "Wanderrucksack"),
        ("I am looking for something specific.", None),
        ("Do you have to sign for it?", None),
    ],
)
def test_the_thing_that_is_sought(message, thing):
    assert find_search_term(message) == thing
