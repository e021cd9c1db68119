from pathlib import Path

import pytest
import yaml

from deskhand.keyless.phrases import GermanPhrases, Phrases
from deskhand.language.dialogue_acts import read_customer, read_reply
from deskhand.language.tags import LANGUAGES

MESSAGES = Path(__file__).parents[2] / "benchmarks" / "outcomes" / "tuning.yaml"
LABELS = {
    "no_answer": lambda text: read_reply(text).admission,
    "answer": lambda text: not (read_reply(text).admission or read_reply(text).asks_back),
    "asks_back": lambda text: read_reply(text).asks_back and not read_reply(text).admission,
    "complaint": lambda text: read_customer(text).act == "complaint",
    "small_talk": lambda text: read_customer(text).act in ("small_talk", "closing", "yes"),
    "wants_person": lambda text: read_customer(text).act == "wants_person",
}


@pytest.mark.parametrize("label", LABELS)
def test_the_labelled_messages_in_every_language(label):
    lists = yaml.safe_load(MESSAGES.read_bytes())[label]
    texts = [text for code in LANGUAGES for text in lists[code]]

    assert [text for text in texts if not LABELS[label](text)] == []


@pytest.mark.parametrize("phrases", [Phrases, GermanPhrases])
def test_what_the_guided_model_says(phrases):
    lacking = "no_answer", "cannot_help", "not_found", "found_nothing", "no_image", "no_files"
    asking = [name for name in vars(phrases) if name.startswith("ask")]

    assert [name for name in lacking if not read_reply(getattr(phrases, name)).admission] == []
    replies = {name: read_reply(getattr(phrases, name)) for name in asking}
    assert [name for name, each in replies.items() if each.informs or not each.asks_back] == []


@pytest.mark.parametrize(
    "text",
    [
        "The charger is useless, I want my money back",
        "Wrong size",
        "Der Staubsauger ist nutzlos",
        "I don't want to talk to a human, just cancel it",
        "Can someone else collect it?",
        "Hello, parking?",
        "Where is my test result?",
        "有素食菜单吗？",
    ],
)
def test_a_request_with_the_words_of_a_complaint_or_of_small_talk(text):
    words = read_customer(text)

    assert words.act in ("question", "statement")
    assert not (words.complains or words.wants_person)


def test_a_long_reply_is_read_at_both_ends():
    assert read_reply("We have soup. " * 2000 + "I don't know about vegan dishes.").admission
