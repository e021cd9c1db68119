import json

import pytest

from deskhand.assistants.history import build_history
from deskhand.conversations.entries import Entry, ModelStep, ToolCall, ToolResult
from deskhand.keyless.phrases import GermanPhrases, Phrases, get_phrases
from deskhand.keyless.responses import annotate_language, report_result
from tests.support.keyless import NOW

FAILED = "I'm sorry, that didn't work."


def told(text, outcome="ok", *, prose=False, writes=False, language="en"):
    call = ToolCall("call_1", "tool", {}, ModelStep(saw=0))
    stored = ToolResult("call_1", 1, outcome, text, prose)
    step, _ = build_history([Entry(1, NOW, call), Entry(2, NOW, stored)], NOW.tzinfo, NOW)
    return report_result(step.results[0], get_phrases(language), writes=writes)


def test_prose_is_the_answer_word_for_word():
    assert told("Covered until {2027}.", prose=True) == "Covered until {2027}."


def test_json_becomes_a_list_that_keeps_zero_and_false():
    data = {"fullName": "Ada", "vip": False, "visits": 0, "note": None, "orders": [{"id": 1}]}
    assert told(json.dumps(data), language="de-AT") == (
        "Das habe ich gefunden:\n- Name: Ada\n- Vip: nein\n- Visits: 0\n"
        "- Bestellung:\n  - Nummer: 1"
    )


def test_a_long_list_says_how_much_was_left_out():
    assert told(json.dumps(list(range(25)))).endswith("- 9\n- … and 15 more")


def test_an_empty_result_is_told_as_such():
    assert told("[]") == "I found nothing."
    assert told("", writes=True) == "Your request was received."


@pytest.mark.parametrize(
    ("text", "answer"),
    [
        ('HTTP 404 Not Found\n{"error":"No such item."}', "I couldn't find that. No such item."),
        (
            'HTTP 409 Conflict\n{"reason":"full","next":"20:15"}',
            f"{FAILED}\n- Reason: full\n- Next: 20:15",
        ),
        ("HTTP 400 Bad Request\nToo late.", f"{FAILED} Too late."),
        ("HTTP 400 Bad Request\n<html>nginx</html>", FAILED),
        ('HTTP 401 Unauthorized\n{"error":"Wrong API key"}', FAILED),
        ("HTTP 500 Internal Server Error", FAILED),
        ("The host name was not found.", FAILED),
    ],
)
def test_a_failure_passes_on_only_what_the_backend_says_about_the_request(text, answer):
    assert told(text, "failed") == answer


def test_unknown_and_refused_never_sound_like_success():
    assert told("Booked", "unknown", prose=True).startswith("I don't know whether")
    assert told("Booked", "refused", prose=True).endswith("I haven't done it.")


def test_days_amounts_and_states_are_written_as_the_customer_would():
    data = json.dumps({"due_date": "2026-11-03", "total": 53.7, "status": "in_transit"})
    assert told(data, language="de").splitlines()[1:] == [
        "- Fällig am: 3. November 2026",
        "- Gesamt: 53,70",
        "- Status: unterwegs (in transit)",
    ]


def test_a_text_in_the_other_language_is_introduced_and_never_changed():
    text, german = "You can return it within 30 days of the delivery.", get_phrases("de")
    assert annotate_language(text, get_phrases("en")) == text
    opening, quoted, gloss = annotate_language(text, german).split("\n")
    assert (opening, quoted) == (german.foreign, text)
    assert "30 days = 30 Tage" in gloss


def test_every_phrase_has_its_german():
    names = {name for name in vars(Phrases) if not name.startswith("_")}
    assert names <= vars(GermanPhrases).keys()
