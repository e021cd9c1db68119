"""Writes the numbers and bullets of lists."""

from deskhand.knowledge.readers.office.symbols import from_symbol_font

LATIN = "abcdefghijklmnopqrstuvwxyz"

_ROMAN = dict(
    zip(
        (1000, 900, 500, 400, 100, 90, 50, 40, 10, 9, 5, 4, 1),
        ("m", "cm", "d", "cd", "c", "xc", "l", "xl", "x", "ix", "v", "iv", "i"),
        strict=True,
    )
)
_LARGEST = 3999
_TELLING_BULLETS = frozenset("✓✔✅✗✘❌☐☑☒")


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


def bullet(character: str, font: str) -> str:
    """Return a dash, and after it a bullet that says yes or no."""
    symbol = from_symbol_font(character, font)
    return f"- {symbol}" if symbol in _TELLING_BULLETS else "-"
