"""Rewrites what a page says by style, picture or form field as plain elements and text."""

import re
from collections import Counter
from contextlib import suppress
from typing import Any
from urllib.parse import urljoin

import regex

from deskhand.knowledge.readers.html.grids import build_tables
from deskhand.knowledge.readers.markup import CURRENCY, checkbox, footnote, one_line

STRUCK = "data-struck"
UNREAD_ICON = "data-unread-icon"  # marks a cell or an item with a picture without words

_STRUCK_STYLE = re.compile(r"text-decoration[\w-]*\s*:[^;]*line-through")
_RAISED_STYLE = re.compile(r"vertical-align\s*:\s*super")
_HIDDEN_STYLE = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden")
_SHOWN_IF_WIDE = re.compile(
    r"\b(?:(?:sm|md|lg|xl):|d-(?:sm|md|lg|xl)-)(?:block|flex|inline|table|grid)"
)
_PANEL = re.compile(r"answer|accordion|collaps|panel|faq|region|\btab\b|content")
_LONGEST_STATE = 12  # words
_CLASS_SELECTOR = re.compile(r"\s*[a-z]*\.([\w-]+)\s*")
# Most shops keep their styles in other files, so the usual names must do.
_STRUCK_CLASS = re.compile(
    r"(?:text-decoration-)?line-through|strike(?:-?through|d)?|crossed-out|(?:\w+__|product-)?"
    r"(?:(?:old|was|strike|compare(?:-at)?)[-_]*price|price[-_]*(?:old|was|strike|compare(?:-at)?))"
)
_CENTS_CLASS = re.compile(
    r"(?<![a-z])(?:cents?|decimals?|fraction|sup|super|superscript|top)(?![a-z])"
)
_CENTS = re.compile(r"[.,]?\d\d")
_ICON = (
    r"(?:(?:fa|bi|icons?|ico|glyphicon|mdi|ti|lucide|feather|dashicons|green|red|is)[-_]+)?(?:{})"
    r"(?:[-_]?(?:circle|square|mark|lg|fill|solid|outline|o|alt|icon|green|red|\d+))*"
)
_ICONS = {
    "✓": re.compile(_ICON.format("check|tick|yes|done|included|haken")),
    "✗": re.compile(_ICON.format("times|x|cross|close|ban|remove|cancel|no|not-included|kreuz")),
}
_SAYS_NOTHING = re.compile(r"\S+\.(?:png|jpe?g|gif|webp|svg|avif)|[.…]+|image|icon", re.IGNORECASE)
_NOT_FILLED_IN = ("hidden", "password", "file", "submit", "button", "reset", "search", "image")
_MAX_OPTIONS = 20  # more are a list of countries or years
_HAS_PRICE = regex.compile(CURRENCY)
_NOTE_MARK = re.compile(r"\d\)?|\*{1,3}|[†‡]")
_BEFORE_EXPONENT = re.compile(r"(?:(?<![^\W\d])(?:[cdkm]?m|ft|in|yd|s)|\b10|\b2)\Z")
_LONGEST_NOTE = 500


def normalise(page: Any, url: str | None) -> None:
    for element in page.xpath("//body//*[@hidden or @style or @class]"):
        if _is_hidden(element) and not _may_be_unfolded(element):
            element.drop_tree()
    build_tables(page)
    _mark_struck_and_raised(page)
    _place_footnotes(page)
    _write_pictures(page)
    _write_fields(page)
    _write_masked_mail(page)
    _resolve_links(page, url)


def _is_hidden(element: Any) -> bool:
    classes = element.get("class", "")
    if {"hidden", "d-none"} & set(classes.split()) and not _SHOWN_IF_WIDE.search(classes):
        return True
    return element.get("hidden") is not None or bool(_HIDDEN_STYLE.search(_style(element)))


def _may_be_unfolded(element: Any) -> bool:
    """Tell a folded answer or a tab from a state that is not in force, such as "Sold out"."""
    if element.tag in ("td", "th", "tr"):
        return False
    before = element.getprevious()
    if before is not None and before.text_content().strip(" \n+▾▼").endswith("?"):
        return True
    if _PANEL.search(" ".join(element.get(name, "") for name in ("class", "id", "role")).lower()):
        return True
    return len(element.text_content().split()) > _LONGEST_STATE


def _mark_struck_and_raised(page: Any) -> None:
    struck, raised = _classes_with(page, _STRUCK_STYLE), _classes_with(page, _RAISED_STYLE)
    for element in page.xpath("//body//*[@class or @style or self::sub or self::small]"):
        classes, style = element.get("class", "").split(), _style(element)
        if _STRUCK_STYLE.search(style) or struck.intersection(classes) or _is_old_price(element):
            element.set(STRUCK, "")
        if element.tag not in ("span", "sub", "small", "i", "em", "b", "strong", "font"):
            continue
        is_small = element.tag in ("sub", "small") or _CENTS_CLASS.search(" ".join(classes).lower())
        if _RAISED_STYLE.search(style) or raised.intersection(classes):
            element.tag = "sup"
        elif is_small and _CENTS.fullmatch(element.text_content().strip()):
            element.tag = "sup" if _text_before(element).rstrip()[-1:].isdigit() else element.tag


def _is_old_price(element: Any) -> bool:
    is_named = any(map(_STRUCK_CLASS.fullmatch, element.get("class", "").lower().split()))
    return is_named and not element.xpath(".//del | .//s | .//ins")  # else it holds both prices


def _classes_with(page: Any, declaration: re.Pattern[str]) -> set[str]:
    """Return the classes to which the page's own styles give this, whatever surrounds them."""
    rules = (rule for sheet in page.iter("style") for rule in (sheet.text or "").split("}"))
    return {
        plain[1]
        for selectors, _, declarations in (rule.rpartition("{") for rule in rules)
        if declaration.search(declarations.lower())
        for selector in selectors.split(",")
        if (plain := _CLASS_SELECTOR.fullmatch(selector))
    }


def _place_footnotes(page: Any) -> None:
    """Put each footnote's text in place of its mark, where a link or the same mark leads to it."""
    targets = {each.get("id") or each.get("name"): each for each in page.xpath("//*[@id or @name]")}
    marks: list[Any] = []
    notes: list[Any] = []
    for sup in page.iter("sup"):
        mark = sup.getparent() if sup.getparent().tag == "a" else sup
        is_first = mark.getprevious() is None and not (mark.getparent().text or "").strip()
        (notes if is_first and (mark.tail or "").strip() else marks).append(mark)
    counts = Counter(map(_mark_text, notes))
    unlinked = {_mark_text(note): note for note in notes if counts[_mark_text(note)] == 1}
    texts: dict[Any, str] = {}
    for mark in marks:
        link = next((a.get("href", "") for a in mark.iter("a")), "")
        note = targets.get(link[1:]) if link.startswith("#") else None
        is_exponent = _BEFORE_EXPONENT.search(_text_before(mark)[-5:])
        if note is None and _NOTE_MARK.fullmatch(_mark_text(mark)) and not is_exponent:
            note = unlinked.get(_mark_text(mark))
        if note is not None:
            if note not in texts:
                texts[note] = _note_text(note)
            if 0 < len(texts[note]) <= _LONGEST_NOTE:
                _replace(mark, footnote(texts[note]).text)


def _mark_text(mark: Any) -> str:
    return str(mark.text_content()).strip().rstrip(")")


def _note_text(note: Any) -> str:
    if len(note.text_content().strip()) > 4:
        shown = note.xpath(".//text()[not(ancestor::a[starts-with(@href, '#')] or ancestor::sup)]")
        return one_line("".join(shown)).lstrip("^↑ ")
    # Only the mark: the note follows it, up to the next line or mark.
    parts = [note.tail or ""]
    for sibling in note.itersiblings():
        if sibling.tag in ("br", "sup", "p", "div"):
            break
        parts += [sibling.text_content(), sibling.tail or ""]
    return one_line("".join(parts))


def _write_pictures(page: Any) -> None:
    for picture in list(page.iter("img", "svg", "i", "span", "td")):
        is_font_icon = "material-" in picture.get("class", "")
        has_content = len(picture) or (picture.text or "").strip()
        if picture.tag not in ("img", "svg") and has_content and not is_font_icon:
            continue
        words = _describe(picture)
        place = next(picture.iterancestors("td", "li"), None) if picture.tag != "td" else picture
        if not words and place is not None:
            words = _name_icon(picture)
        if words:
            _replace(picture, f" {words} ")
        elif place is not None and _is_symbol(picture):
            drawing = picture.xpath("string(.//@d | .//@href)")
            if look := picture.get("src") or drawing or picture.get("class"):
                place.set(UNREAD_ICON, look)


def _is_symbol(picture: Any) -> bool:
    """Return whether a picture may state something, and is not there to be clicked."""
    return picture.tag != "td" and next(picture.iterancestors("a", "button"), None) is None


def _describe(picture: Any) -> str:
    names = ("alt", "aria-label") if picture.tag == "td" else ("alt", "aria-label", "title")
    words = next(filter(None, map(picture.get, names)), None) or picture.findtext("title") or ""
    return "" if _SAYS_NOTHING.fullmatch(words.strip()) else one_line(words)


def _name_icon(picture: Any) -> str:
    """Return a tick or a cross, if the picture's class or file is named like one."""
    names = [*picture.get("class", "").split(), picture.get("data-icon", "")]
    for address in (
        picture.get("src", ""),
        picture.xpath("string(.//@*[contains(name(), 'href')])"),
    ):
        names.append(re.split("[/#]", address.partition("?")[0])[-1].partition(".")[0])
    names.append((picture.text or "").strip())
    found = [sign for sign, icon in _ICONS.items() if any(icon.fullmatch(n.lower()) for n in names)]
    return found[0] if len(found) == 1 else ""


def _write_fields(page: Any) -> None:
    for field in list(page.iter("input", "select", "textarea")):
        kind = field.get("type", "").lower()
        if field.tag == "select":
            options = field.xpath(".//option")
            if not _HAS_PRICE.search(field.text_content()):  # a shop's variants are all on offer
                options = field.xpath(".//option[@selected]") or options
            texts = [one_line(option.text_content()) for option in options]
            value = " / ".join(filter(None, texts)) if len(texts) <= _MAX_OPTIONS else ""
        elif kind in ("checkbox", "radio"):
            # A form that is not filled in says nothing, and boxes also fold menus and answers.
            is_shown = field.get("disabled") is not None or field.getparent().tag == "td"
            is_checked = field.get("checked") is not None
            value = checkbox(is_checked) if is_checked or is_shown else ""
        else:
            value = "" if kind in _NOT_FILLED_IN else field.get("value") or field.text or ""
        _replace(field, f" {value} ")


def _write_masked_mail(page: Any) -> None:
    """Write the addresses that Cloudflare leaves to a script: hex bytes, XORed with the first."""
    for element in page.xpath("//*[@data-cfemail or contains(@href, '/email-protection#')]"):
        with suppress(ValueError):
            masked = element.get("data-cfemail") or element.get("href").partition("#")[2]
            key, *letters = bytes.fromhex(masked)
            address = bytes(letter ^ key for letter in letters).decode()
            element.set("href", f"mailto:{address}")
            if element.get("data-cfemail"):
                element.text = address


def _resolve_links(page: Any, url: str | None) -> None:
    # A page that was saved as a file often names its own address.
    base = url or page.xpath("string(//link[@rel='canonical']/@href)")
    with suppress(ValueError):
        base = urljoin(base, page.xpath("string(//base/@href)").strip())
    for link in page.xpath("//a[@href]"):
        address = link.get("href").strip()
        try:
            link.set("href", address if address[:1] in ("#", "") else urljoin(base, address))
        except ValueError:
            link.set("href", "")


def _text_before(element: Any) -> str:
    before = element.getprevious()
    if before is None:
        return str(element.getparent().text or "")
    return str(before.tail or before.text_content())


def _style(element: Any) -> str:
    return str(element.get("style", "")).lower()


def _replace(element: Any, text: str) -> None:
    """Put plain text in an element's place. A cell stays a cell."""
    if element.tag != "td":
        element.clear(keep_tail=True)
        element.tag = "span"
    element.text = text
