"""Whether a message is a case for a tool, a question about the business, or a follow-up."""

from datetime import date

from deskhand.keyless import words
from deskhand.keyless.acts import Act, act_of, acts_in, asks_to_look, orders_something
from deskhand.keyless.choosing import LIKELY
from deskhand.keyless.draft import Draft
from deskhand.keyless.evidence import Evidence
from deskhand.keyless.glossary import concepts
from deskhand.keyless.moments import find_moments
from deskhand.keyless.parameters import Kind, identifies, parameters_of
from deskhand.keyless.seeking import search_parameter, sought
from deskhand.keyless.wishes import (
    asks_about_the_business,
    asks_for_the_rules,
    corrects,
    is_about_mine,
    is_question,
)
from deskhand.llm.interface import ToolSpec

_ASIDES = words.whole(
    r"sorry|actually|meant?|instead|rather|better|wait|oh|oops|make|try|typo|wrong|okay|ok|"
    r"entschuldigung|meinte|lieber|besser|statt|stattdessen|sondern|ach|moment|vertippt|sieht"
)
_PICKS = words.whole(r"first|second|third|take|book|reserve|erste[ns]?|zweite[ns]?|nehmen?|buchen?")
_WORTH_ASKING = 0.38
_CERTAIN = 0.7


def brings_values(message: str, tool: ToolSpec, today: date) -> bool:
    """Whether it holds a code, a contact detail or a day that the tool has a place for."""
    moments = find_moments(message, today)
    kinds = {parameter.kind for parameter in parameters_of(tool)}
    if moments.mentions_day and kinds & {Kind.DAY, Kind.MOMENT}:
        return True
    codes = [code for code in words.find_codes(moments.rest) if not code.isalpha()]
    identified = kinds & {Kind.CODE, Kind.PHONE, Kind.EMAIL, Kind.INTEGER}
    return bool(identified and (codes or words.find_emails(message)))


def _brings_an_amount(message: str, tool: ToolSpec, today: date) -> bool:
    """A price for 3 square metres is worked out, and not looked up in a text."""
    amounts = (p for p in parameters_of(tool) if p.kind in (Kind.INTEGER, Kind.NUMBER))
    needed = any(p.required and not identifies(p) for p in amounts)
    return needed and any(map(str.isdecimal, find_moments(message, today).rest))


def names_no_subject(message: str, today: date) -> bool:
    """True of "And on Friday?" and "Sorry, I meant AB-17"."""
    rest = _ASIDES.sub("", find_moments(message, today).rest)
    for code in words.find_codes(rest):
        rest = rest.replace(code, "")
    return not [word for word in words.content_words(rest) if word not in words.NUMBER_WORDS]


def swaps_a_code(message: str, draft: Draft, today: date) -> bool:
    """A statement that wishes for nothing new, with a code like one that the call has."""
    asks = is_question(message) or orders_something(message) or acts_in(message)
    if asks and not (corrects(message) and not acts_in(message) and "?" not in message):
        return False
    used = {words.shape_of(value) for value in draft.arguments.values() if isinstance(value, str)}
    return any(words.shape_of(code) in used for code in Evidence.of(message, today).codes)


def picks(message: str, today: date) -> bool:
    """True of "I'll take the second" and "10:30, please"."""
    points = _PICKS.search(message) or find_moments(message, today).mentions_clock
    return bool(points) and acts_in(message) <= {Act.CREATE} and "?" not in message


def prefers_tool(
    message: str, tool: ToolSpec, fit: float, knowledge: float | None, today: date
) -> bool:
    """`knowledge` is the fit of the best quote, if there is one."""
    act, mine = act_of(tool), is_about_mine(message)
    if not is_question(message):
        return fit >= _WORTH_ASKING if knowledge is None else fit + 0.1 > knowledge
    if asks_to_look(message) and not tool.writes and fit >= _WORTH_ASKING + 0.1:
        return True
    if knowledge is None and search_parameter(tool) and sought(message):
        return True
    if not tool.writes and knowledge is None and brings_values(message, tool, today):
        return True
    if not tool.writes and fit >= _WORTH_ASKING and _brings_an_amount(message, tool, today):
        return True
    if asks_for_the_rules(message):
        free = not tool.writes and not any(p.required for p in parameters_of(tool))
        return knowledge is None and fit >= (LIKELY if free else _CERTAIN)
    # "Do you buy used ones?" orders nothing.
    asked_for = act in acts_in(message) and not (tool.writes and asks_about_the_business(message))
    if knowledge is None:
        if tool.writes and asks_about_the_business(message):
            return False
        if tool.writes:
            return fit >= (LIKELY if asked_for or mine else _CERTAIN)
        # The name of a product drowns the rest of a question about it.
        required = [p for p in parameters_of(tool) if p.required]
        searches = any(p.kind is Kind.TEXT for p in required)
        coded = any(not code.isalnum() for code in words.find_codes(message) if code[0].isalpha())
        named = searches and bool(concepts(message) & concepts(tool.description))
        mine = mine and (fit >= LIKELY or all(identifies(p) for p in required))
        return fit >= (LIKELY if asked_for else _CERTAIN) or mine or named or coded
    if tool.writes:
        return asked_for and (mine or act is Act.CREATE) and fit > knowledge
    return fit + 0.1 > knowledge if mine else fit >= _CERTAIN and fit > knowledge + 0.05
