import re
from pathlib import Path

import deskhand

POSSESSIVE_GROUP = re.compile(r"(?<!\()\)[*+?]\+")


def test_no_group_has_a_possessive_quantifier():
    """Before Python 3.11.5, `re` matches `(?:a|b)++` wrongly. Write `(?>(?:a|b)+)` instead."""
    texts = {file: file.read_text("utf-8") for file in Path(deskhand.__file__).parent.rglob("*.py")}
    with_re = {file: text for file, text in texts.items() if "\nimport re\n" in text}
    assert with_re
    assert not [file.name for file, text in with_re.items() if POSSESSIVE_GROUP.search(text)]
