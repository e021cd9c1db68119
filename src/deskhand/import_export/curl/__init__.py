"""Parses cURL commands into tools. Nothing is run, and no file is opened.

`command` parses the shell syntax and cURL's options, `fields` tells credentials and fixed values
from parameters, and `tool` builds the tool.
"""

import re

from deskhand.base.errors import Invalid
from deskhand.import_export.candidates import ParsedTools, Skipped
from deskhand.import_export.curl.command import START, curl_commands, parse_command
from deskhand.import_export.curl.tool import build_candidate

MAX_CHARACTERS = 2_000_000
_PREAMBLE = re.compile(r"#|```|(\$ +)?(export +|set +)?\w+=")


def is_curl(text: str) -> bool:
    """Return whether the text begins with a cURL command.

    Comments, a Markdown fence and assignments of variables may come before it.
    """
    lines = (line.strip() for line in text[:10_000].splitlines())
    first = next((line for line in lines if line and not _PREAMBLE.match(line)), "")
    return bool(START.match(first))


def parse_curl(text: str) -> ParsedTools:
    if len(text) > MAX_CHARACTERS:
        raise Invalid(f"cURL commands may have at most {MAX_CHARACTERS:,} characters together.")
    found, taken = ParsedTools([], []), set[str]()
    for number, words in enumerate(curl_commands(text), 1):
        try:
            candidate = build_candidate(parse_command(words), taken)
        except Invalid as error:
            found.skipped.append(Skipped(f"curl {number}", error.message))
        else:
            taken.add(candidate.values["slug"])
            found.candidates.append(candidate)
    return found
