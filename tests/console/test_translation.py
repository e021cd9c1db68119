import ast
import re

import pytest
from babel.messages.pofile import read_po

from deskhand.channels.kinds import KINDS
from deskhand.console.shell.translation import (
    AREAS,
    catalog,
    catalog_files,
    language_of,
    translate_message,
)

_TEXT = r"""(?:"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*')"""
_MARKED = re.compile(rf"(?<!\w)(?:_|marked)\(\s*((?:{_TEXT}\s*)+)")


@pytest.mark.parametrize("area", sorted(path.parent.name for path in AREAS.glob("*/templates")))
def test_every_text_has_its_german(area):
    files = [*(AREAS / area).rglob("*.html"), *(AREAS / area).rglob("*.py")]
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


def test_the_german_keeps_each_value_and_no_two_areas_disagree():
    for path in catalog_files("de"):
        with path.open("rb") as file:
            for each in filter(lambda message: message.id, read_po(file)):
                assert catalog("de")[each.id] == each.string, path
                assert set(re.findall(r"\{\w+\}", each.id)) == set(
                    re.findall(r"\{\w+\}", each.string)
                )


@pytest.mark.parametrize(
    ("header", "language"),
    [("de-AT,de;q=0.9,en;q=0.8", "de"), ("fr, de;q=0.5", "de"), ("en-US,de", "en"), ("", "en")],
)
def test_the_language_follows_the_browser(header, language):
    assert language_of(header) == language


def test_a_features_message_is_translated_with_its_values():
    message = "String should have at most 255 characters."

    assert translate_message("de", message) == "Verwenden Sie höchstens 255 Zeichen."
    assert translate_message("de", "Never seen.") == "Never seen."
