"""Finds the cards of products and plans, so that what is on one never counts for its neighbour."""

from typing import Any

import regex

from deskhand.knowledge.readers.markup import PRICE, is_price

CARD_LEVEL = "data-card-level"  # on a card, the tag of its heading
HEADING_LINK = "data-heading-link"

_HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6")
_CONTAINERS = ("div", "li", "article", "section", "a")
_AMOUNT = regex.compile(r"\b\d+[.,]\d\d\b(?![.,]\d)")
_LONGEST_NAME = 60
_LONGEST_CARD = 1500


def mark_cards(page: Any) -> None:
    """Move each card's heading to its top, above badges such as "Sold out"."""
    for heading in page.iter(*_HEADINGS):
        if is_price(_words(heading)):
            heading.tag = "p"  # it is not the card's heading
    _name_tabs(page)
    for parent in list(page.iter()):
        cards = [child for child in parent if child.tag in _CONTAINERS]
        if len(cards) > 1 and not parent.xpath("boolean(ancestor-or-self::td)"):
            headings = {card: _find_heading(card) for card in cards}
            found = {card: heading for card, heading in headings.items() if heading is not None}
            if len(found) > 1:
                for card, heading in found.items():
                    _put_first(card, heading)


def _name_tabs(page: Any) -> None:
    """Make each tab's name the heading of its panel."""
    panels = {each.get("id"): each for each in page.xpath("//*[@role='tabpanel'][@id]")}
    for tab in page.xpath("//*[@role='tab']") if panels else ():
        target = tab.get("aria-controls") or tab.get("data-bs-target") or tab.get("href", "")
        panel = panels.get(target.removeprefix("#"))
        if panel is not None and panel not in tab.iterancestors():
            _put_first(panel, tab)


def _find_heading(card: Any) -> Any:
    """Return a card's one heading or, on a plan's card without any, its first line."""
    text = _words(card)
    if len(text) > _LONGEST_CARD or not (PRICE.search(text) or _AMOUNT.search(text)):
        return None
    if headings := list(card.iter(*_HEADINGS)):
        return headings[0] if len(headings) == 1 else None
    start = card.xpath(".//text()[normalize-space()]")[0]
    first = start.getparent().getparent() if start.is_tail else start.getparent()
    name = _words(first)
    is_name = first is not card and len(name) <= _LONGEST_NAME and not PRICE.search(name)
    has_list = card.find(".//li") is not None
    return first if is_name and has_list and first.tag != "li" else None


def _put_first(card: Any, heading: Any) -> None:
    link = next(heading.iterancestors("a"), None)
    moved = card.makeelement(heading.tag if heading.tag in _HEADINGS else "h6")
    if link is not None and link.get("href"):
        moved.set(HEADING_LINK, link.get("href"))
    moved.text, heading.text = heading.text, None
    moved.extend(list(heading))
    heading.tag = "div"
    moved.tail, card.text = card.text, None
    card.insert(0, moved)
    card.set(CARD_LEVEL, moved.tag)


def _words(element: Any) -> str:
    return " ".join(" ".join(element.itertext()).split())
