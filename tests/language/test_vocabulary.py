import tomllib
from importlib.resources import files

import pytest

from deskhand.language.tags import LANGUAGES
from deskhand.language.vocabulary import VOCABULARIES, expand
from deskhand.language.words import split_words
from deskhand.language.yes_no import plain_answer


def keys(name):
    text = (files("deskhand.language.vocabulary") / f"{name}.toml").read_text("utf-8")
    return {key: set(value) for key, value in tomllib.loads(text).items() if type(value) is dict}


def test_the_notation_has_choices_and_optional_parts():
    assert expand("that (is|looks) [all] right | fine\nok[ay]") == [
        "that is right",
        "that is all right",
        "that looks right",
        "that looks all right",
        "fine",
        "ok",
        "okay",
    ]
    with pytest.raises(ValueError, match="not closed"):
        expand("yes [please")


@pytest.mark.parametrize("language", LANGUAGES)
def test_a_file_has_every_action_and_no_misspelt_role(language):
    own, english, common = keys(language), keys("en"), keys("common")

    assert (own["actions"], own["things"]) == (english["actions"], english["things"])
    for section in "answers", "withdrawals", "titles":
        assert own[section] <= english[section] | common[section] | {"if", "yes_or_if"}


@pytest.mark.parametrize("language", LANGUAGES)
def test_every_phrase_can_be_typed(language):
    vocabulary = VOCABULARIES[language]
    phrases = [*vocabulary.answers.roles, *vocabulary.withdrawals.roles]

    assert [each for each in phrases if split_words(each)[:-1] != each.split()] == []


@pytest.mark.parametrize("language", LANGUAGES)
def test_no_languages_refusal_or_hedge_is_a_yes_in_another(language):
    roles = VOCABULARIES[language].answers.roles
    doubts = [phrase for phrase, its in roles.items() if its & {"no", "hedge", "negator", "abort"}]
    yeses = [phrase for phrase, its in roles.items() if its & {"yes", "confirm", "agree"}]

    assert [each for each in doubts if plain_answer(each, "Book a table")] == []
    assert [each for each in yeses if not plain_answer(each, "Book a table")] == []
