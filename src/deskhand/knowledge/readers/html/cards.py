"""Finds the cards of products and plans, so that what is on one never counts for its neighbour."""

from collections import Counter
from typing import Any

import regex

from deskhand.knowledge.readers.markup import CURRENCY

CARD_LEVEL = "data-card-level"  # on a card, the tag of its heading
HEADING_LINK = "data-heading-link"

_HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6")
_CONTAINERS = ("div", "li", "article", "a")
_PRICE = regex.compile(rf"(?:{CURRENCY})\s?\d|\d[\d.,–-]*\s?(?:{CURRENCY})")
_LONGEST_PRICE = 25  # as in "$15 per month"
_LONGEST_NAME = 60
_LONGEST_CARD = 1500


def mark_cards(page: Any) -> None:
    """Move each card's heading to its top, above badges such as "Sold out"."""
    for heading in page.iter(*_HEADINGS):
        text = _words(heading)
        if len(text) <= _LONGEST_PRICE and _PRICE.match(text):
            heading.tag = "p"  # a price in large type would end the product's section
    for parent in list(page.iter()):
        children = [child for child in parent if child.tag in _CONTAINERS]
        kinds = Counter(map(_kind, children))
        cards = [child for child in children if kinds[_kind(child)] > 1]
        if len(cards) > 1 and not parent.xpath("boolean(ancestor-or-self::td)"):
            headings = {card: _find_heading(card) for card in cards}
            found = {card: heading for card, heading in headings.items() if heading is not None}
            if len(found) > 1 and 2 * len(found) > len(cards):
                for card, heading in found.items():
                    _put_first(card, heading)


def _kind(element: Any) -> tuple[str, str]:
    return element.tag, next(iter(element.get("class", "").split()), "")


def _find_heading(card: Any) -> Any:
    """Return a card's one heading or, on a plan's card without any, its first line."""
    text = _words(card)
    if len(text) > _LONGEST_CARD or not _PRICE.search(text):
        return None
    if headings := list(card.iter(*_HEADINGS)):
        return headings[0] if len(headings) == 1 else None
    start = card.xpath(".//text()[normalize-space()]")[0]
    first = start.getparent().getparent() if start.is_tail else start.getparent()
    name = _words(first)
    is_name = first is not card and len(name) <= _LONGEST_NAME and not _PRICE.search(name)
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
    return " ".join(element.text_content().split())
