"""Turns the characters of symbol fonts into Unicode: in Wingdings, "ü" is a tick."""

import re


def _table(codes: str, symbols: str) -> dict[str, str]:
    return dict(zip(codes, symbols, strict=True))


_DINGBATS = {
    "wingdings": _table("üûþýx¨opqr()*+JKLCD«ln¡m¤àèðßç ", "✓✗☑☒☒☐☐☐☐☐☎☎✉✉☺😐☹👍👎★●■○○◉→→→←← "),
    "wingdings 2": _table("POÍÎÏÐÑÒRQST£*' ", "✓✗✗✗✗✗✗✗☑☒☒☒☐☐☎ "),
    "wingdings 3": _table(" ", " "),
    "webdings": _table("arc ", "✓✗☐ "),
    "marlett": _table("abr ", "✓✓✗ "),
}
_SYMBOL = (
    _table("abcdefghijklmnopqrstuvwxyz", "αβχδεφγηιϕκλμνοπθρστυϖωξψζ")
    | _table("CDFGLPQSWXY", "ΧΔΦΓΛΠΘΣΩΞΨ")
    | _table("£³´¸¹»¥®¬·Ö×\xa0ÒÓÔâãä¢²Æ", "≤≥×÷≠≈∞→←•√·€®©™®©™′″∅")
)
_TELLING_BULLETS = frozenset("✓✔✅✗✘❌☐☑☒")
_PRIVATE = re.compile("[\uf020-\uf0ff]")  # where Office keeps a symbol font's characters
_WORD = re.compile(r"[a-z]{2}[a-z ]{2}|\d\d")


def from_symbol_font(text: str, font: str) -> str:
    """Return a text as its font shows it. An unknown ornament becomes a bullet."""
    font = font.lower()
    if font != "symbol" and font not in _DINGBATS:
        return text
    if _WORD.search(text) and len(set(text.split())) + len(set(text)) > 3:
        return text  # typed on after a symbol, and meant to be read
    text = _PRIVATE.sub(lambda found: chr(ord(found[0]) - 0xF000), text)
    if font == "symbol":
        return "".join(_SYMBOL.get(each, each) for each in text)
    known = _DINGBATS[font]
    return "".join(known.get(c, c if c.isspace() or c > "ÿ" else "•") for c in text)


def from_private_use(text: str, font: str) -> str:
    """Convert only the characters that can be nothing but symbols."""
    return _PRIVATE.sub(lambda found: from_symbol_font(found[0], font), text)


def bullet(character: str, font: str) -> str:
    """Return a dash, and after it a bullet that says yes or no."""
    symbol = from_symbol_font(character, font)
    return f"- {symbol}" if symbol in _TELLING_BULLETS else "-"
