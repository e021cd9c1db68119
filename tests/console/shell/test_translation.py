import ast
import re
from datetime import date, timedelta
from typing import Annotated, Literal

import pytest
from babel.messages.pofile import read_po
from pydantic import Field

from deskhand.base.errors import Invalid
from deskhand.base.jsontext import parse_json
from deskhand.base.validation import Input, Line, validated
from deskhand.channels.registry import KINDS
from deskhand.console.shell.message_parser import PLACEHOLDER, EntryPattern
from deskhand.console.shell.translation import (
    CONSOLE_DIR,
    LANGUAGES,
    catalog,
    catalog_files,
    negotiate_language,
    translate,
    translate_message,
)
from deskhand.tools.templates import BodyTemplate

_TEXT = r"""(?:"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*')"""
_MARKED = re.compile(rf"(?<!\w)N?_\(\s*((?:{_TEXT}\s*)+)")


@pytest.mark.parametrize(
    "area", sorted(path.parent.name for path in CONSOLE_DIR.glob("*/templates"))
)
def test_every_text_has_its_german(area):
    files = [*(CONSOLE_DIR / area).rglob("*.html"), *(CONSOLE_DIR / area).rglob("*.py")]
    literals = [found for file in files for found in _MARKED.findall(file.read_text())]

    assert literals
    assert {ast.literal_eval(f"({each})") for each in literals} - set(catalog("de")) == set()


@pytest.mark.parametrize("kind", KINDS.values(), ids=KINDS)
def test_every_kind_of_channel_has_its_german(kind):
    fields = kind.config.model_fields.values()
    texts = {kind.title, kind.description, *kind.steps}
    texts |= {text for field in fields for text in (field.title, field.description) if text}

    assert all(field.title for field in fields)
    assert texts - set(catalog("de")) == set()


@pytest.mark.parametrize("language", LANGUAGES)
def test_no_two_areas_disagree(language):
    for path in catalog_files(language):
        with path.open("rb") as file:
            for each in filter(lambda message: message.id, read_po(file)):
                assert catalog(language)[each.id] == each.string, path


def test_the_german_has_the_values_that_the_english_screen_has():
    for text, german in catalog("de").items():
        places, reworded = set(PLACEHOLDER.findall(text)), catalog("en").get(text, text)

        assert set(PLACEHOLDER.findall(german)) == set(PLACEHOLDER.findall(reworded)) <= places, (
            text
        )
        if EntryPattern(text).leads_in:
            assert EntryPattern(german).leads_in, text
            assert EntryPattern(reworded).leads_in, text


def test_only_texts_that_exist_are_reworded():
    assert set(catalog("en")) - set(catalog("de")) == set()


@pytest.mark.parametrize(
    ("header", "language"),
    [("de-AT,de;q=0.9,en;q=0.8", "de"), ("fr, de;q=0.5", "de"), ("en-US,de", "en"), ("", "en")],
)
def test_the_language_follows_the_browser(header, language):
    assert negotiate_language(header) == language


@pytest.mark.parametrize("language", LANGUAGES)
def test_no_sentence_is_taken_for_another(language):
    for text in filter(lambda text: EntryPattern(text).is_sentence, catalog("de")):
        # A number can stand in every place, and a message only in the last.
        values = {name: str(number) for number, name in enumerate(PLACEHOLDER.findall(text), 700)}
        if EntryPattern(text).leads_in:
            values[PLACEHOLDER.findall(text)[-1]] = "Try again later."
        message = PLACEHOLDER.sub(lambda place, values=values: values[place[1]], text)
        expected = translate(language, text, **values)
        expected = expected.replace("Try again later.", translate(language, "Try again later."))

        shown = translate_message(language, message)

        assert re.sub("[„“”]", "", shown) == re.sub("[„“”]", "", expected)


@pytest.mark.parametrize(
    ("message", "german"),
    [
        ("Use at most 10,000 characters.", "Verwenden Sie höchstens 10.000 Zeichen."),
        (
            "Line 2, column 4: There is no variable 'nmae'. Did you mean 'name'?",
            "Zeile 2, Spalte 4: Die Variable „nmae“ gibt es nicht. Meinten Sie „name“?",
        ),
        (
            "The assistant could not answer. Model openai:gpt-4.1: The provider failed.\n"
            "(HTTP 500 Try again later. The reply was empty.)",
            "Der Assistent konnte nicht antworten. Modell openai:gpt-4.1: Beim Anbieter ist ein "
            "Fehler aufgetreten.\n(„HTTP 500 Try again later. The reply was empty.“)",
        ),
        (
            "2 of 9 pages failed. https://a.example/x: a.example answered with status 404. "
            "Check the address.",
            "2 von 9 Seiten sind fehlgeschlagen. https://a.example/x: a.example antwortete mit "
            "Status 404. Prüfen Sie die Adresse.",
        ),
        (
            "A message was not delivered. a.example:443 did not answer within 2.5 s.",
            "Eine Nachricht wurde nicht zugestellt. a.example:443 hat nicht innerhalb von 2,5 s "
            "geantwortet.",
        ),
        (
            "a.example leads to a private address inside a NAT64 one, and only public ones are "
            "called.",
            "a.example führt zu einer privaten Adresse in einer NAT64-Adresse, und nur öffentliche "
            "werden aufgerufen.",
        ),
        (
            "The sitemap is not valid XML: mismatched tag: line 1, column 9.",
            "Die Sitemap ist kein gültiges XML: „mismatched tag: line 1, column 9“.",
        ),
    ],
)
def test_a_message_of_several_parts_is_translated_whole(message, german):
    assert translate_message("de", message) == german
    assert translate_message("en", message) == message


@pytest.mark.parametrize("language", LANGUAGES)
@pytest.mark.parametrize(
    "value",
    [
        "Delete",
        "1,000",
        "St. John",
        "x. This is required. y",
        "x. Check http_method. y",
        "{name} {cause}",
        "two\nlines",
        "long " * 2000,
    ],
    ids=lambda value: value[:30],
)
def test_a_users_value_stays_as_it_is(language, value):
    shown = translate_message(language, f"The server has no tool named {value}.")

    assert shown == translate(language, "The server has no tool named {name}.", name=value)


@pytest.mark.parametrize("message", ["Never seen.", "Sorry about that. Try again later.", ""])
def test_a_text_that_is_not_ours_stays_as_it_is(message):
    assert translate_message("de", message) == message


@pytest.mark.parametrize(
    "piece", [". ", "a: ", "Line 1, column 1: ", "' must be 1, but is '", " inside a 6to4 one"]
)
@pytest.mark.parametrize("times", [50, 2000, 200_000])
def test_text_that_fits_in_countless_ways_is_read_to_its_end(piece, times):
    message = f"'a leads to {piece * times}, and only public ones are called"

    assert translate_message("de", message) == message
    assert translate_message("de", f"{message}.")


def _body(source):
    return BodyTemplate(source, ["a"])


@pytest.mark.parametrize(
    ("read", "source"),
    [
        *((parse_json, each) for each in ("[1", '{"a', "", '{"a" 1}', "[1 2]", "{a: 1}", "[1,]")),
        *((_body, each) for each in ("{a: 1}", '{"a" 1}', '{"a": 1 2}', '{"a": x}', "{} {}")),
        *((_body, each) for each in ("{{ a", "{{ }}", "{% if a %}", "{% endif %}", "{{ a a }}")),
    ],
)
def test_a_parsers_usual_complaints_are_put_into_plain_words(read, source):
    with pytest.raises(Invalid) as caught:
        read(source)

    for language in LANGUAGES:
        shown = translate_message(language, caught.value.message)
        assert not re.search(r"EOF|[Ee]xpect|trailing|string|Extra|syntax", shown)


class _Shape(Input):
    name: Line = "a"
    count: Annotated[int, Field(ge=1, le=30)] = 1
    share: Annotated[float, Field(gt=0, lt=1)] = 0.5
    size: Literal["s", "m", "l"] = "s"
    code: Annotated[str, Field(pattern="^[a-z]+$")] = "a"
    items: Annotated[list[int], Field(min_length=1, max_length=2)] = [1]
    on: bool = True
    day: date | None = None
    more: dict[str, str] = {}
    pause: timedelta | None = None


@pytest.mark.parametrize(
    ("values", "english"),
    [
        ({"name": " "}, "This is required."),
        ({"name": "a" * 256}, "Use at most 255 characters."),
        ({"name": 7}, "Give a text."),
        ({"name": "a\nb"}, "Use one line, without control characters."),
        ({"name": "\ud800"}, "This holds a character that is not valid Unicode."),
        ({"count": "many"}, "Give a whole number."),
        ({"count": 1.5}, "Give a whole number."),
        ({"count": "9" * 5000}, "This number is too large."),
        ({"count": 0}, "Give a number that is at least 1."),
        ({"count": 31}, "Give a number that is at most 30."),
        ({"share": "half"}, "Give a number."),
        ({"share": 0}, "Give a number above 0."),
        ({"share": 1}, "Give a number below 1."),
        ({"size": "xl"}, "Use one of: 's', 'm', 'l'."),
        ({"code": "A"}, "This does not have the right form."),
        ({"items": []}, "Give at least one entry."),
        ({"items": [1, 2, 3]}, "Give at most 2 entries."),
        ({"items": "1"}, "Give a list."),
        ({"on": "perhaps"}, "Give true or false."),
        ({"day": "soon"}, "Give a date, such as 2026-12-24."),
        ({"more": []}, "Give an object, with names and their values."),
        ({"pause": "long"}, "This value cannot be used here."),
        ({"nmae": "a"}, "There is no such field. Check its spelling."),
    ],
)
def test_a_value_that_does_not_fit_gets_a_plain_sentence(values, english):
    with pytest.raises(Invalid) as caught:
        validated(_Shape, values)

    assert (caught.value.field, caught.value.message) == (*values, english)
    assert translate_message("de", english) != english
