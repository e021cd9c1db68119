"""Tells a page's content from its menus and notices, and from placeholders for scripts.

trafilatura alone drops short answers, <details> and tables. So all text is kept by default, and a
part goes only if it is marked like boilerplate and trafilatura does not count it as content.
"""

import re
from copy import deepcopy
from typing import Any

import trafilatura

_NEVER_TEXT = ("head", "script", "style", "template", "noscript", "svg", "iframe", "nav")
_NOTICE = re.compile(r"(cookie|consent)[-_]?(banner|bar|notice|consent|popup|modal|dialog)")
_MENU = re.compile(r"\b(sidebar|navbar|navigation|menu|breadcrumbs?|skip)\b")
_APP_ROOT = re.compile(r"(?:react-|_+)?(?:root|app|next|nuxt|gatsby|svelte)(?:-root)?")
_PLACEHOLDER = re.compile(r"(?:\w+ ){0,3}\w* ?(?:…|\.\.\.)")
_LOADING = re.compile(
    r"(?:loading|please wait|wird geladen|lädt|chargement|cargando|caricamento|ładowanie"
    r"|завантаження)\b.{0,30}",
    re.IGNORECASE,
)
_SHOWN = "text()[not(ancestor::script or ancestor::noscript or ancestor::style or ancestor::head)]"
_SHORT_PAGE = 200  # characters


def waits_for_scripts(page: Any) -> bool:
    """Return whether a page has a place that its scripts are yet to fill."""
    if not page.xpath("//script[not(contains(@type, 'json'))]"):
        return False
    text = _shown_text(page)
    has_content = page.xpath(
        "boolean(//p[normalize-space()][not(ancestor::noscript)] | //td | //li)"
    )
    asks_for_scripts = any("javascript" in n.text_content().lower() for n in page.iter("noscript"))
    if len(text) < _SHORT_PAGE and (
        "javascript" in text.lower()
        or _is_placeholder(text)
        or any(_LOADING.fullmatch(piece.strip()) for piece in page.xpath(f"//{_SHOWN}"))
        or (asks_for_scripts and not has_content)
    ):
        return True
    places = page.xpath("//main | //app-root | //table[thead]/tbody")
    places += [each for each in page.xpath("//*[@id]") if _APP_ROOT.fullmatch(each.get("id"))]
    return any(_is_placeholder(_shown_text(place)) for place in places)


def _shown_text(element: Any) -> str:
    return " ".join(" ".join(element.xpath(f".//{_SHOWN}")).split())


def _is_placeholder(text: str) -> bool:
    return not text or bool(_PLACEHOLDER.fullmatch(text) or _LOADING.fullmatch(text))


def drop_boilerplate(page: Any) -> None:
    for element in list(page.iter(*_NEVER_TEXT)):
        element.drop_tree()
    suspects = [element for element in page.iterfind("body//*") if _looks_like_boilerplate(element)]
    if not suspects:
        return
    content = _no_spaces(trafilatura.extract(deepcopy(page), fast=True, favor_precision=True) or "")
    for element in suspects:
        pieces = [_no_spaces(piece) for piece in element.itertext()]
        if max(pieces, key=len, default="") not in content:
            element.drop_tree()


def _looks_like_boilerplate(element: Any) -> bool:
    marks = " ".join(element.get(name, "") for name in ("id", "class", "role")).lower()
    is_menu = (element.tag == "aside" or _MENU.search(marks)) and _is_mostly_links(element)
    if not (element.tag in ("header", "footer") or is_menu or _NOTICE.search(marks)):
        return False
    return not element.xpath(
        "boolean(ancestor-or-self::main or ancestor-or-self::article or ancestor::details"
        " or ancestor::section"
        " or .//main or .//article or .//h1 or .//details or .//table)"
    )


def _is_mostly_links(element: Any) -> bool:
    linked = sum(len(_no_spaces(link.text_content())) for link in element.iter("a"))
    return 2 * linked > len(_no_spaces(element.text_content()))


def _no_spaces(text: str) -> str:
    return "".join(text.split())
