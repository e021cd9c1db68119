"""Checks every `locales/` folder in the source against the English texts that it translates."""

import re
from importlib import import_module
from pathlib import Path

import pytest
from babel.messages.pofile import read_po

import deskhand
from deskhand.conversations.sentences import standard_sentences
from deskhand.language.tags import LANGUAGES

SOURCE = Path(deskhand.__file__).parent
FOLDERS = sorted(SOURCE.glob("**/locales"))
WITHDRAW = {
    **{"en": "withdraw", "de": "zurückziehen", "uk": "відкликати", "es": "retirar"},
    **{"fr": "retirer", "it": "ritirare", "pt": "retirar", "nl": "intrekken"},
    **{"pl": "wycofaj", "tr": "geri çek"},
}


def english_of(folder: Path) -> dict[str, str]:
    """Return the texts that a module beside the folder gives to `translate_all`."""
    [(path, name)] = [
        (path, call[1])
        for path in folder.parent.glob("*.py")
        if (call := re.search(r"translate_all\([^,]+,\s*(\w+)", path.read_text()))
    ]
    module = ".".join(path.relative_to(SOURCE.parent).with_suffix("").parts)
    return getattr(import_module(module), name)


def places(text: str) -> list[str]:
    return sorted(re.findall(r"\{\w*\}?", text))


@pytest.mark.parametrize("folder", FOLDERS, ids=lambda folder: folder.parent.name)
def test_every_catalogue_is_complete_and_current_and_keeps_the_placeholders(folder):
    english = english_of(folder)
    assert {path.stem for path in folder.glob("*.po")} == set(LANGUAGES) - {"en"}

    for path in folder.glob("*.po"):
        with path.open("rb") as file:
            entries = [entry for entry in read_po(file, abort_invalid=True) if entry.id]
        assert {entry.context: entry.id for entry in entries} == english, path.name
        for entry in entries:
            assert entry.string and not entry.fuzzy, (path.name, entry.context)
            assert places(entry.string) == places(entry.id), (path.name, entry.context)


def test_each_language_names_the_word_that_withdraws_a_request():
    for language, word in WITHDRAW.items():
        assert word in standard_sentences(language)["withdraw_how"]
