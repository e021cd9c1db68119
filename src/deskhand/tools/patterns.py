"""Regular expressions from a schema, bounded when compiled and when matched."""

from functools import lru_cache

import regex

from deskhand.base.errors import Invalid

MAX_PATTERN = 2_000
MAX_UNROLLED = 20_000
_MATCH_SECONDS = 0.25
_PATTERN_TOKEN = regex.compile(r"\\.|\[\^?\]?(?:\\.|[^\]\\])*\]|\{(\d+)(?:,\d*)?\}|.", regex.DOTALL)
# Comments, verbose mode and POSIX classes are not JavaScript's, and would hide repeats from us.
_FOREIGN_GROUP = regex.compile(r"\(\?(?![:=!<>]|P[<=]|[ims]+[:)])")
_POSIX_CLASS = regex.compile(r"\[:\^?[\w =:-]+:\]")


@lru_cache(maxsize=256)
def compiled(pattern: str) -> regex.Pattern[str]:
    """Compile a schema's regular expression, or raise Invalid if it is wrong or too large."""
    if len(pattern) > MAX_PATTERN or _unrolled_size(pattern) > MAX_UNROLLED:
        raise Invalid(
            f"A pattern may have {MAX_PATTERN:,} characters, and {MAX_UNROLLED:,} with its "
            "repeats written out."
        )
    try:
        return regex.compile(pattern)
    except (regex.error, RecursionError, ValueError) as error:
        raise Invalid(f"The pattern '{pattern[:100]}' is not valid: {error}.") from None


def matches(pattern: str, text: str) -> bool:
    """Return whether the pattern is found. Raise TimeoutError if it backtracks without end."""
    return bool(compiled(pattern).search(text, timeout=_MATCH_SECONDS, concurrent=True))


def _unrolled_size(pattern: str) -> int:
    """Measure a pattern with its repeats written out: `(a{999}){999}` would fill the memory."""
    groups, last = [0], 0
    for token in _PATTERN_TOKEN.finditer(pattern):
        if _FOREIGN_GROUP.match(pattern, token.start()) or _POSIX_CLASS.search(token[0], 1):
            raise Invalid(f"Write the pattern '{pattern[:100]}' in JavaScript's syntax.")
        if token[1] or token[0] == "+":
            repeated = last * (int(token[1] or 1) + 1)
            groups[-1] += repeated - last
            last = repeated
        elif token[0] == "(":
            groups.append(0)
        else:
            last = groups.pop() if token[0] == ")" and len(groups) > 1 else 1
            groups[-1] += last
    return sum(groups)
