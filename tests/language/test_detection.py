from pathlib import Path

import pytest
import yaml
from babel import Locale
from hypothesis import given
from hypothesis import strategies as st

from deskhand.language.detection import (
    PRIORS,
    evident_language,
    follow_language,
    is_in_another_language,
    load_detector,
)
from deskhand.language.tags import LANGUAGES

SETS = Path(__file__).parents[2] / "benchmarks" / "language"
SUPPORT, TUNING = (
    yaml.safe_load((SETS / name).read_bytes()) for name in ("support.yaml", "tuning.yaml")
)


@pytest.fixture(scope="module", autouse=True)
def detector():
    return load_detector()


def labelled(texts_by_language):
    return [(language, text) for language, texts in texts_by_language.items() for text in texts]


def first(text, hint=None):
    return follow_language(hint, text, is_first=True)


def test_95_percent_of_200_short_support_messages_are_detected():
    messages = labelled(SUPPORT)
    assert [len(SUPPORT[language]) for language in LANGUAGES] == [20] * 10

    wrong = [(text, first(text)) for language, text in messages if first(text) != language]

    assert len(wrong) <= 10, wrong


@pytest.mark.parametrize("current", LANGUAGES)
def test_names_addresses_codes_and_loanwords_keep_the_language(current):
    assert [text for text in TUNING["keeps"] if follow_language(current, text) != current] == []


def test_a_short_sentence_changes_the_language():
    missed = [
        (current, text)
        for language, text in labelled(TUNING["changes"])
        for current in ("en", "de", "uk", "es")
        if follow_language(current, text) != language
    ]
    assert missed == []


def test_a_sentence_that_quotes_another_language_keeps_its_own():
    for language, text in labelled(TUNING["mixed"]):
        assert follow_language(language, text) == language, text
        assert evident_language(text) in (language, None), text


def test_other_languages_are_not_taken_for_one_of_the_ten():
    messages = labelled(TUNING["other"])

    taken = [text for _, text in messages if first(text) in LANGUAGES]
    named = [text for language, text in messages if first(text, "en") == language]

    assert len(taken) <= 1, taken
    assert len(named) >= 0.9 * len(messages)


@pytest.mark.parametrize(
    ("hint", "text", "language"),
    [
        ("de", "Mi pedido es el 48213", "es"),
        ("en", "Так, підтверджую", "uk"),
        ("uk", "Где мой заказ?", "ru"),
        ("ru", "Столик на 4 особи", "uk"),
        ("ru", "можна столик на 19:00", "uk"),
        (None, "Нас буде четверо", "uk"),
        (None, "Нас будет четверо", "ru"),
        ("ru", "столик на четверг", "ru"),
        ("en", "passwort vergessen", "de"),
        ("en", "Hola", "es"),
        ("en", "Bonjour !", "fr"),
        (None, "Привіт", "uk"),
        (None, "Hallo", "de"),
        ("nl", "Hallo", "nl"),
        ("de", "Hi", "de"),
        ("pl", "yes", "pl"),
        (None, "Дякую", "uk"),
        (None, "Maria Garcia Lopez", None),
        (None, "Reklamation", None),
        ("uk", "12 rue de la Paix, 75002 Paris", "uk"),
        ("pt", "cancelar pedido", "pt"),
        ("es", "cancelar pedido", "es"),
        ("en", "> Re: Your order has shipped\n\nWo bleibt mein Paket?", "de"),
        (None, "İPTAL ETMEK İSTİYORUM", "tr"),
        ("de", "Where Is My Order", "en"),
    ],
)
def test_a_clear_first_message_overrides_the_hint(hint, text, language):
    assert first(text, hint) == language


@pytest.mark.parametrize("text", ["Hola", "passwort vergessen", "Buongiorno"])
def test_a_change_needs_more_than_a_first_message(text):
    assert first(text, "en") != "en"
    assert follow_language("en", text) == "en"


def test_only_the_start_of_a_long_message_is_read():
    assert first("Wo bleibt mein Paket? " * 30 + "Where is my parcel? " * 5000) == "de"


def test_a_language_is_evident_only_when_it_is_right():
    messages = labelled(SUPPORT)

    named = [(language, found) for language, text in messages if (found := evident_language(text))]

    assert [pair for pair in named if pair[0] != pair[1]] == []
    assert len(named) >= len(messages) / 2
    assert [text for text in TUNING["keeps"] if evident_language(text)] == []


@pytest.mark.parametrize(
    ("reply", "language", "is_other"),
    [
        (
            "Das gebe ich so weiter:\nBills are paid on the day. You can pay in cash or by card.",
            "de",
            False,
        ),
        ("Hier ist es:\n" + "Bills are paid on the day. You can pay by card. " * 3, "de", True),
        ("We have these dishes:\n- spaghetti alla carbonara\n- tagliatelle al ragù", "en", False),
        ("Bestellung storniert.", "en", True),
        ("Danke!", "en", True),
        ("Hallo!", "nl", False),
        ("SN-48213", "uk", False),
        ("Ваш заказ уже отправлен.", "uk", True),
    ],
)
def test_a_reply_is_judged_as_a_whole(reply, language, is_other):
    assert is_in_another_language(reply, language) is is_other


@pytest.mark.parametrize(
    ("language", "text"),
    [
        ("es", "olvide mi contrasena"),
        ("it", "Se cambia idea, risponda"),
        ("uk", "На жаль, наша команда не схвалила запит"),
    ],
)
def test_words_that_a_neighbour_shares_do_not_change_the_language(language, text):
    assert follow_language(language, text) == language


def test_every_language_is_known_to_the_library_and_has_an_english_name(detector):
    assert set(PRIORS) <= set(detector.labels) & set(Locale("en").languages)


@given(st.text(), st.sampled_from([None, "en", "zz"]), st.booleans())
def test_any_text_gives_a_known_language_or_keeps_the_current_one(text, current, is_first):
    assert follow_language(current, text, is_first=is_first) in {current, *PRIORS}
