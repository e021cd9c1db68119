"""Reads a model's Markdown so that no digit, sign or word of it changes, and writes it as HTML.

CommonMark takes much that people mean literally for markup: it renumbers "3. May" and "10. May",
and swallows the signs of "- 20 EUR" and "> 5 kg". Here only what can hardly be anything else is
markup. There are no escapes, entities, quotes, references, HTML or images.
"""

import threading
from collections.abc import Callable, Iterator, Sequence

import regex
from linkify_it import LinkifyIt
from markdown_it import MarkdownIt, rules_block
from markdown_it.parser_block import RuleFuncBlockType
from markdown_it.rules_block import StateBlock
from markdown_it.rules_block.table import escapedSplit
from markdown_it.token import Token

# Not "# 5", "# of guests" or "## Press #".
HEADING = regex.compile(r"(?:#{2,6}|#(?![ \t]+(?:[\W_]*\p{N}|\p{Ll})))[ \t]+(?=\S)(?!.*#\s*$)")
FENCE = regex.compile(r"(?P<ticks>`{3,})(?P<info>[^`]*)$")
# Before this, a dash or a star may be a sign.
AMOUNT = regex.compile(
    r"[\W_]*(?:(?:[A-Z]{3}|[A-Z]{1,2}\p{Sc}|R|S/|(?i:euros?|ca|s?fr|[dns]?kr|r[mps]|ksh|tk|tl|ft|zł|kč"
    r"|lei|aed|aud|brl|cad|chf|cny|czk|dkk|eur|gbp|hkd|huf|idr|inr|jpy|krw|mxn|myr|ngn|nok|nzd|pln"
    r"|rmb|rub|sar|sek|sgd|thb|uah|usd|vnd|zar))[\W_]*)?\p{N}"
)
# An item that reads as no factor: a number with a word or a currency, a time or a range.
_NO_FACTOR = regex.compile(r"(?!.*=).*?(?:[\p{L}\p{Sc}]|\p{N}[:\u2013]\p{N})")
# One that reads as no deduction: "$20 for basic", "2 x Kettle".
_NO_DEDUCTION = regex.compile(
    r"(?!.*=)[*_]*(?:(?:[A-Z]{3} |\p{Sc} ?)?[0-9][0-9.,]*(?: [A-Z]{3}| ?\p{Sc})?[*_]*"
    r"(?: (?:for|per|für|pro) |/\p{L})|[0-9]+ ?[x\u00d7][*_]* )"
)
# A line that the next may go on calculating with, such as "Price: 80 EUR".
_OPERAND = regex.compile(r"(?!\s*(?:[-*•#]+|[0-9]+\.)\s).*\p{N} ?[\p{L}\p{Sc}%]*\s*$")
LANGUAGE = regex.compile(
    r"(?i)bash|c|cpp|csharp|console|css|csv|diff|go|graphql|html|http|ini|java|javascript|js|json"
    r"|kotlin|markdown|md|php|plaintext|powershell|py|python|ruby|rust|sh|shell|sql|swift|text"
    r"|toml|ts|txt|typescript|xml|yaml|yml|zsh"
)

_SCHEME = r"(?i:https?://|mailto:|tel:)"
_INLINE = regex.compile(
    rf"""
    (?(DEFINE)
      (?P<code_span> `[^`\n]+` )
      # Italics stand free and hold a word, unlike the marks of *.txt, *100# and a_b_c.
      (?P<free> (?<![^\s(\["'„“‘«\uff08「]) )
      (?P<words> (?=[\p{{L}}\p{{N}}"„“«(\[]) (?=[^\p{{L}}*_\n]*\p{{L}}) )
      # A slash before the closing mark makes a pattern of files, unless it ends an address.
      (?P<closes> (?<![\s\\/]) | (?<=(?:https?://|www\.)[^\s*]*/) (?=[*_]++(?!/)) )
      (?P<italic> \*(?&words)[^*\n]++(?&closes)\* )
      (?P<ends> (?=[.,;:!?)\]"'“”»…]*+(?:\s|$) | [。、」\uff01\uff09\uff0c\uff1a\uff1f]) )
    )
      (?<![A-Za-z0-9\\`]) (?P<mark>`{{1,3}}) (?=[ ]*[^\s`])
      (?P<code_inline>[^`\n]++) (?P=mark) (?!`)
    | \[ (?=[ ]*[^\s\]]) (?P<link>(?:[^\[\]\n]|\[[^\[\]\n]*+\])++) \]
      \( (?P<url>{_SCHEME}(?:[^\s()<>]|\([^\s()<>]*+\))++) (?P<title>[ ]+"[^"\n]*+")? \)
    | (?<![\p{{N}}A-Za-z)\\*]) (?P<mark>\*\*) (?![\s*/\\.@])
      (?P<strong>(?:(?&code_span)|[^*\n]|(?&free)(?&italic)(?=\*\*(?&ends))|\*(?!\*))++)
      (?&closes) \*\* (?!\*|(?<![:\uff1a]\*\*)\p{{N}})
    | (?&free) (?P<mark>\*\*)
      (?P<strong>(?&italic)(?:[ ,:][^*\n]*+)?|[/.@]\p{{L}}[^*\n]*+) (?&closes) \*\* (?&ends)
    | (?&free) (?P<mark>__) (?&words) (?P<strong>[^_\s]++[ ][^_\n]++) (?<![\s\\/]) __ (?&ends)
    | (?&free) (?P<mark>\*) (?&words)
      (?P<em>(?:(?&code_span)|[^*\n]|\*\*[^*\n]++\*\*)++) (?&closes) \* (?&ends)
    | (?&free) (?P<mark>_) (?&words) (?P<em>[^_\n]++) (?&closes) _ (?&ends)
    | (?<![\p{{N}}A-Za-z\\~]) (?P<mark>~~) (?!\s) (?P<s>[^~\n]++) (?<![\s\\]) ~~ (?![\p{{N}}~])
    | https?://[!-~]++ (*SKIP)(*FAIL)
    """,
    regex.VERBOSE,
)
# Chinese and Japanese put no space around an address.
_IN_WORD = r"[^\s\u3001-\u3011\uff01\uff08\uff09\uff0c\uff1a\uff1b\uff1f]"
_WORD = regex.compile(rf"https?://{_IN_WORD}+|(?:(?!https?://){_IN_WORD})+")
_LONGEST_ADDRESS = 4000
_LINKIFY, _LINKIFY_LOCK = LinkifyIt(), threading.Lock()  # it keeps state between its steps
_DEEPEST_LEVEL = 12  # the parser would drop what lies much deeper
_HIGHEST_DRAWN = 99  # a longer number does not fit into a list's margin
_RIGHT_TO_LEFT = regex.compile(r"[\p{Bidi_Class=R}\p{Bidi_Class=AL}]")
_SUM = regex.compile(r"(?m)^[ \t]*[+=][ \t]")


def _restrict(rule: RuleFuncBlockType, fits: Callable[[str], object]) -> RuleFuncBlockType:
    """Limit a rule to blocks whose first line fits, and that do not follow a list's marker."""

    def limited(state: StateBlock, line: int, end: int, silent: bool) -> bool:
        start = state.bMarks[line] + state.tShift[line]
        if state.src[state.bMarks[line] : start].strip() or state.level > _DEEPEST_LEVEL:
            return False
        return bool(fits(state.src[start : state.eMarks[line]])) and rule(state, line, end, silent)

    return limited


def _block_parser() -> MarkdownIt:
    parser = MarkdownIt("zero", {"breaks": True, "maxNesting": 20}).disable(["inline", "text_join"])
    rules = {
        "table": _restrict(rules_block.table, lambda line: "|" in line),
        "fence": _restrict(rules_block.fence, FENCE.match),
        "hr": _restrict(rules_block.hr, regex.compile(r"-{3,}\s*$").match),
        "list": _restrict(rules_block.list_block, regex.compile(r"(?:[-*]|[0-9]+[.)])\s+\S").match),
        "heading": _restrict(rules_block.heading, HEADING.match),
    }
    for name, rule in rules.items():
        # A table ends where the rules that would end a quote apply.
        ends = ["paragraph"] if name == "table" else ["paragraph", "blockquote"]
        parser.block.ruler.at(name, rule, {"alt": ends})
    return parser.enable(list(rules))


_PARSER = _block_parser()


def parse(text: str) -> list[Token]:
    """Return markdown-it's tokens. A list with the tag "div" has its markers in its text."""
    text = text.replace("\r\n", "\n").replace("\r", "\n")
    tokens, lines = _PARSER.parse(text), text.split("\n")
    is_sum = bool(_SUM.search(text))
    for position, token in enumerate(tokens):
        token.attrs.pop("style", None)  # a table's alignment, which a content policy refuses
        if token.map:
            token.meta["after_blank"] = not lines[token.map[0] - 1].strip()
        if token.type == "fence":
            _keep_info(token)
        elif token.type == "tr_close" and tokens[position - 1].type == "td_close":
            _keep_surplus_cells(tokens, position, lines)
        elif token.type.endswith("_list_open"):
            _keep_markers(tokens, position, lines, is_sum)
    for token in tokens:
        if token.type == "inline":
            token.children = [*(token.children or ()), *inline(token.content, _with_links)]
    return tokens


def _keep_info(fence: Token) -> None:
    """Make what follows the opening backticks a line of the code, unless it is a language."""
    info, fence.info = fence.info.strip(), ""
    if not fence.content.strip():
        fence.content = f"{fence.markup}{info}\n"
    elif info and not LANGUAGE.fullmatch(info):
        fence.content = f"{info}\n{fence.content}"


def _keep_surplus_cells(tokens: list[Token], row_end: int, lines: list[str]) -> None:
    """Put the cells that the header has no column for into the row's last."""
    start = next(at for at in range(row_end, 0, -1) if tokens[at].type == "tr_open")
    columns, last = (row_end - start - 1) // 3, tokens[row_end - 2]
    assert last.map
    cells = escapedSplit(lines[last.map[0]].strip())
    cells = cells[not cells[0] : None if cells[-1] else -1]
    if len(cells) > columns:
        last.content = "|".join(cells[columns - 1 :]).strip()


def are_bullets(items: Sequence[str], line_before: str) -> bool:
    """Return whether a list's lines begin with bullets, although some go on with an amount."""
    return not _OPERAND.match(line_before) and all(
        (_NO_DEDUCTION if item[0] == "-" else _NO_FACTOR).match(item[1:].lstrip())
        for item in items
        if AMOUNT.match(item)
    )


def _keep_markers(tokens: list[Token], start: int, lines: list[str], is_sum: bool) -> None:
    """Write a list's markers into its text, unless those that a browser draws mean the same."""
    opening = tokens[start]
    end = next(at for at in range(start + 1, len(tokens)) if tokens[at].level == opening.level)
    edges = [at for at in range(start, end) if tokens[at].level == opening.level + 1]
    items = [tokens[at] for at in edges[::2]]
    texts = [
        tokens[at + 2].content if tokens[at + 1].type == "paragraph_open" else ""
        for at in edges[::2]
    ]
    if opening.type == "ordered_list_open":
        first = int(items[0].info)
        counted = [f"{number}." for number in range(first, _HIGHEST_DRAWN + 1)[: len(items)]]
        drawn = [item.info + item.markup for item in items] == counted
    elif opening.markup == "-":  # dashes that stay look like a list all the same
        drawn = not any(map(AMOUNT.match, texts)) and not is_sum
    else:
        assert opening.map
        before = lines[opening.map[0] - 1] if opening.map[0] else ""
        starred = [f"* {text}" for text in texts]
        drawn = not any(map(AMOUNT.match, texts)) or (not is_sum and are_bullets(starred, before))
    # One line alone is more often a date, a signature or a footnote.
    if drawn and all(texts) and (len(items) > 1 or opening.level):
        return
    for at in (start, *edges, end):
        tokens[at].tag, tokens[at].attrs = "div", {}
    for at, item, text in reversed(list(zip(edges[::2], items, texts, strict=True))):
        marker = _text(f"{item.info}{item.markup} ")
        if text:
            tokens[at + 2].children = [marker]
        else:
            tokens.insert(at + 1, Token("inline", "", 0, level=item.level + 1, children=[marker]))


def inline(text: str, plain: Callable[[str], Iterator[Token]] | None = None) -> Iterator[Token]:
    """Yield the tokens of a paragraph. `plain` makes those of the text between the markup."""
    plain, position = plain or _without_links, 0
    for found in _INLINE.finditer(text):
        yield from plain(text[position : found.start()])
        position = found.end()
        if found["code_inline"]:
            yield Token("code_inline", "code", 0, content=found["code_inline"])
        elif found["link"]:
            yield from _link(found["url"], *inline(found["link"]))
            yield from plain(found["title"] or "")
        else:
            tag = next(tag for tag in ("strong", "em", "s") if found[tag])
            yield Token(f"{tag}_open", tag, 1, markup=found["mark"])
            yield from inline(found[tag], plain)
            yield Token(f"{tag}_close", tag, -1, markup=found["mark"])
    yield from plain(text[position:])


def _without_links(text: str) -> Iterator[Token]:
    for number, line in enumerate(text.split("\n")):
        if number:
            yield Token("softbreak", "br", 0)
        if line:
            yield _text(line)


def _with_links(text: str) -> Iterator[Token]:
    for piece, url in find_links(text):
        yield from _link(url, _text(piece), info="auto") if url else _without_links(piece)


def find_links(text: str) -> Iterator[tuple[str, str | None]]:
    """Yield the text in pieces, each with the address that it spells out, if it does."""
    position = 0
    for word in _WORD.finditer(text):
        if len(word[0]) > _LONGEST_ADDRESS or not ("." in word[0][:-1] or "://" in word[0]):
            continue
        with _LINKIFY_LOCK:
            links = _LINKIFY.match(word[0]) or ()
        for link in links:
            if regex.match(_SCHEME, link.url):
                yield text[position : word.start() + link.index], None
                yield link.raw, link.url
                position = word.start() + link.last_index
    yield text[position:], None


def _text(content: str) -> Token:
    return Token("text", "", 0, content=content)


def _link(url: str, *label: Token, info: str = "") -> Iterator[Token]:
    opening = Token("link_open", "a", 1, info=info)
    opening.attrs = {"href": url, "target": "_blank", "rel": "noopener noreferrer nofollow"}
    yield from (opening, *label, Token("link_close", "a", -1))


def to_html(text: str) -> str:
    """Render a model's text. If some of it runs from the right, each block has its direction."""
    tokens = parse(text)
    if _RIGHT_TO_LEFT.search(text):
        for token in tokens:
            if token.level == 0 and token.nesting == 1:
                token.attrs["dir"] = "auto"
    html: str = _PARSER.renderer.render(tokens, _PARSER.options, {})
    return html


def plain_to_html(text: str) -> str:
    """Render a person's or the server's text as it is, with links that can be clicked."""
    pieces = (_link(url, _text(part)) if url else [_text(part)] for part, url in find_links(text))
    line = Token("inline", "", 0, children=[token for piece in pieces for token in piece])
    return f'<p class="plain" dir="auto">{_PARSER.renderer.render([line], _PARSER.options, {})}</p>'
