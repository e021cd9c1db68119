"""What a reader sees of the text that a browser or a platform is given, without our code."""

import re
from urllib.parse import unquote

import lxml.html
from markdown_it import MarkdownIt

# As in Chatwoot's MessageFormatter.js.
_CHATWOOT = MarkdownIt("js-default", {"breaks": True, "linkify": True, "typographer": True})
_PLAIN_QUOTES = str.maketrans("“”\u2018\u2019", "\"\"''")
_WHATSAPP_CODE = re.compile(r"(?<!\u2060)```((?s:.+?))```|(?<![\w\u2060])`([^`\n]+)`(?!\w)")
_WHATSAPP_PAIR = re.compile(r"(?<![^\W_]|\u2060)([*_~])(?=\S)((?:(?!\1).)+?)(?<=\S)\1(?![^\W_])")


def in_browser(html):
    """With the markers of lists, the borders of cells, and the address behind a link's label."""
    return _drawn(lxml.html.fragment_fromstring(html, create_parent=True)).strip()


def _drawn(element):
    inner = (element.text or "") + "".join(_drawn(each) + (each.tail or "") for each in element)
    match element.tag:
        case "li" if element.getparent().tag == "ol":
            before = len(list(element.itersiblings(preceding=True)))
            return f"{int(element.getparent().get('start', 1)) + before}. {inner}"
        case "li":
            return f"• {inner}"
        case "td" | "th" if element.getprevious() is not None:
            return f" | {inner}"
        case "hr":
            return "---"
        case "a" if not _spells_out(inner, element.get("href")):
            return f"{inner} ({unquote(element.get('href'))})"
    return inner


def _spells_out(label, address):
    plain = unquote(address).removeprefix("mailto:").removeprefix("http://")
    return label in (address, unquote(address)) or unquote(label) in (plain, unquote(address))


def in_chatwoot(content):
    """Its quotes are curly, which changes no sign."""
    return in_browser(_CHATWOOT.render(content)).translate(_PLAIN_QUOTES).replace("\u2060", "")


def in_telegram(message):
    units = message["text"].encode("utf-16-le")
    links = (each for each in message["entities"] if each["type"] == "text_link")
    for link in sorted(links, key=lambda each: -each["offset"]):
        end = 2 * (link["offset"] + link["length"])
        units = units[:end] + f" ({link['url']})".encode("utf-16-le") + units[end:]
    return units.decode("utf-16-le")


def in_whatsapp(body):
    """WhatsApp publishes its marks but no parser, so this is a model of it."""
    verbatim = []

    def set_aside(text):
        verbatim.append(text)
        return "\0"

    body = _WHATSAPP_CODE.sub(lambda code: set_aside(code[1] or code[2]), body)
    body = re.sub(r"(?m)^ *> ?", "", re.sub(r"(?m)^ *[-*] ", "• ", body))
    while (shorter := _WHATSAPP_PAIR.sub(r"\2", body)) != body:
        body = shorter
    return re.sub("\0", lambda _: verbatim.pop(0), body).replace("\u2060", "")
