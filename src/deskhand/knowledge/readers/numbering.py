"""Writes the number of a list's item."""

from deskhand.knowledge.readers.spreadsheet.references import column_name

LATIN = "abcdefghijklmnopqrstuvwxyz"

_ROMAN = dict(
    zip(
        (1000, 900, 500, 400, 100, 90, 50, 40, 10, 9, 5, 4, 1),
        ("m", "cm", "d", "cd", "c", "xc", "l", "xl", "x", "ix", "v", "iv", "i"),
        strict=True,
    )
)
_LARGEST = 3999


def roman(number: int) -> str:
    if not 0 < number <= _LARGEST:
        return str(number)
    text = ""
    for value, letters in _ROMAN.items():
        count, number = divmod(number, value)
        text += letters * count
    return text


def letters(number: int, alphabet: str = LATIN) -> str:
    """Count as Office does: a to z, then aa, bb and cc."""
    if not 0 < number <= _LARGEST:
        return str(number)
    rounds, at = divmod(number - 1, len(alphabet))
    return alphabet[at] * (rounds + 1)


def html_number(number: int, style: str) -> str:
    """Count as a browser does, in the style of "1", "a", "A", "i" or "I"."""
    if style.lower() not in ("a", "i") or not 0 < number <= _LARGEST:
        return str(number)
    text = roman(number) if style.lower() == "i" else column_name(number).lower()
    return text.upper() if style.isupper() else text
