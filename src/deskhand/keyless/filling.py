"""Takes a call's values from a message. The model may point at words, but never supply them."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from deskhand.keyless import words
from deskhand.keyless.acts import acts_in
from deskhand.keyless.draft import Draft
from deskhand.keyless.glossary import concepts
from deskhand.keyless.meaning import Meaning
from deskhand.keyless.names import find_proper, part_of_name
from deskhand.keyless.options import find_option, find_yes_or_no
from deskhand.keyless.parameters import Kind, Parameter, parameters_of
from deskhand.keyless.prompts import Prompts
from deskhand.keyless.scheduling import fill_moments, moments_for
from deskhand.keyless.seeking import search_parameter, seeks, sought
from deskhand.keyless.tokens import fill_tokens
from deskhand.keyless.wishes import corrects, is_question
from deskhand.llm.interface import ToolSpec

_WORDED = (Kind.NAME, Kind.PLACE, Kind.ADDRESS, Kind.TEXT)
_LEAD_IN = re.compile(
    r"^.{0,30}\b(?:heißt|lautet|called|named|name is) |"
    r"^(?:(?:it['\u2019]?s|it is|that['\u2019]s|the|an?|in|to|from|for|sure|yes|ok|es ist|das ist|"
    r"der|die|das|den|nach|von|für|ja)\b[, ]+)+|[, ]+(?:please|thanks|bitte|danke)$",
    re.I,
)
_BEFORE_PROPER = r"\b(?:of|for|called|named|namens) (?=[A-Z])"
_BECAUSE = re.compile(r"\b(?:because|reason(?: is|:)|weil|grund(?: ist|:)) [^.!?\n]+", re.I)
_LABELLED = re.compile(r"(?P<label>(?:[^\W\d]+ ){0,3}[^\W\d]+): +(?P<value>[^\n]+)")
_IN_QUOTES = re.compile(r"(?:[\"„“«]|(?<!\w)')([^\"„“”»]{2,80}?)(?:[\"“”»]|'(?!\w))")
_VAGUE = frozenset({"something", "anything", "question", "help", "look", "irgendwas", "frage"})
_SAME_WORD = 0.85
_LONGEST_BARE_ANSWER = 4  # words
_MAX_READ = 2000  # characters in which values are looked for


@dataclass(frozen=True)
class Filler:
    now: datetime
    meaning: Meaning
    prompts: Prompts
    tools: Sequence[ToolSpec]

    async def fill(self, draft: Draft, tool: ToolSpec, message: str) -> Draft:
        """A copy of the draft, with what the message adds or corrects."""
        before, draft = draft, draft.model_copy(deep=True)
        parameters = parameters_of(tool)
        asked = next((p for p in parameters if p.name == draft.asked), None)
        text = message[:_MAX_READ]
        if asked and self._take_bare(draft, asked, text.strip(" .!")):
            return draft
        if asked and asked.kind in (Kind.CLOCK, Kind.MOMENT) and text.strip(" .!").isdecimal():
            text = f"at {text}"
        moments = moments_for(parameters, text, self.now.date())
        fill_moments(draft, parameters, moments, self.now)
        subject = concepts(f"{tool.name} {tool.title}")
        text = _take_proper(draft, parameters, moments.rest, subject, Kind.ADDRESS)
        text = _take_proper(draft, parameters, text, subject, Kind.PLACE)
        others = [parameter for each in self.tools for parameter in parameters_of(each)]
        text = await fill_tokens(draft, parameters, text, self.meaning, others)
        text = _take_proper(draft, parameters, text, subject, Kind.NAME)
        for parameter in parameters:
            if (value := await self._closed(parameter, draft, text)) is not None:
                draft.arguments[parameter.name] = value
        for parameter in sorted(parameters, key=lambda p: p is not asked):
            untouched = draft.arguments.get(parameter.name) == before.arguments.get(parameter.name)
            if (
                parameter.kind is Kind.MESSAGE
                and parameter == search_parameter(tool)
                and seeks(message)
            ):
                if thing := sought(message, tool):
                    draft.arguments[parameter.name] = thing
            elif parameter.kind is Kind.MESSAGE:
                _take_message(draft, parameter, tool, message, text, answers=draft == before)
            elif parameter.kind in _WORDED and untouched:
                quote = await self._worded(parameter, tool, draft, text, message, draft == before)
                if quote and not await self._is_subject(quote, tool):
                    draft.arguments[parameter.name] = quote
                    text = text.replace(quote, words.BLANK)
        return draft

    async def _is_subject(self, quote: str, tool: ToolSpec) -> bool:
        """The tool's own subject in the other language is no value."""
        alike = await self.meaning.compare([quote.lower()], words.content_words(tool.title))
        return alike is not None and float(alike.max()) > _SAME_WORD

    def _take_bare(self, draft: Draft, asked: Parameter, bare: str) -> bool:
        answer = words.yes_or_no(bare) if asked.kind is Kind.YES_NO else None
        if answer is not None:
            draft.arguments[asked.name] = answer
            return len(bare.split()) <= 2
        if asked.kind is Kind.CODE and re.fullmatch(r"[1-9][\d ]*|\d+", bare):
            draft.arguments[asked.name] = bare
            return True
        return False

    async def _closed(self, parameter: Parameter, draft: Draft, text: str) -> object:
        asked, current = parameter.name == draft.asked, draft.arguments.get(parameter.name)
        if parameter.kind is Kind.CHOICE:
            return await find_option(parameter, text, self.meaning, asked=asked, current=current)
        if parameter.kind is Kind.YES_NO and not (asked and current is not None):
            return await find_yes_or_no(parameter, text, self.meaning)
        return None

    async def _worded(
        self,
        parameter: Parameter,
        tool: ToolSpec,
        draft: Draft,
        text: str,
        message: str,
        idle: bool,
    ) -> str | None:
        """`idle` says that the message has given no other value."""
        if parameter.name == draft.asked and not is_question(message):
            parts = (_LEAD_IN.sub("", part.strip(" .!")) for part in re.split(r"[|,]", text))
            answers = [part for part in parts if words.content_words(part)]
            if idle and parameter.kind is Kind.ADDRESS and re.search(r"\d", text):
                return _LEAD_IN.sub("", message.strip(" .!"))
            if len(answers) == 1 and _is_bare(answers[0]):
                return answers[0]
        if parameter.name in draft.arguments and not (idle and corrects(message)):
            return None
        named = bool(concepts(text) & concepts(parameter.name))
        if tool.writes and not (parameter.required or named):
            return None
        if parameter.kind is Kind.TEXT and (quoted := _IN_QUOTES.search(message)):
            return quoted[1] if quoted[1] not in draft.arguments.values() else None
        own = concepts(f"{tool.name} {tool.title} {parameter.name}")
        unexplained = [
            w for w in words.content_words(text) if not (concepts(w) <= own or acts_in(w))
        ]
        capital = re.search(r"(?<=[\w,|] )[A-ZÄÖÜ][a-zäöü]", text)
        plausible = parameter.name == draft.asked or (
            parameter.kind in (Kind.TEXT, Kind.PLACE) and (parameter.required or capital or named)
        )
        if not (unexplained and plausible):
            return None
        # A wrong guess costs a lookup nothing, so there the one unexplained phrase will do.
        phrases = _unexplained_phrases(text, own | concepts(tool.description))
        needed = parameter.required and parameter.kind is Kind.TEXT
        if needed and not tool.writes and len(phrases) == 1:
            return phrases[0]
        proper = [
            each for each in phrases if re.search(rf"{_BEFORE_PROPER}{re.escape(each)}", text)
        ]
        if needed and len(proper) == 1:
            return proper[0]
        if needed and (thing := sought(text.replace(words.BLANK, ","), tool)):
            return thing
        answer = _LEAD_IN.sub("", await self.prompts.quote(parameter, message))
        quote = words.find_quote(answer, message)
        said = words.content_words(quote or "")
        taken = {str(value).lower() for value in draft.arguments.values()}
        if not quote or not set(said) & set(unexplained) or quote.lower() in taken:
            return None
        if not words.find_quote(quote, text):  # part of it is another parameter's value
            return None
        return quote if len(quote) < len(message.strip(" .!?")) else None


def _unexplained_phrases(text: str, own: set[str]) -> list[str]:
    def kept(word: re.Match[str]) -> str:
        known = concepts(word[0]) <= own or acts_in(word[0]) or word[0].lower() in _VAGUE
        return words.BLANK if known else word[0]

    marked = re.sub(r"[^\W\d_]+", kept, text)
    parts = (part.strip(" -'\u2019") for part in re.split(r"[|,;:?!]|\.(?!\w)", marked))
    return [part for part in parts if words.content_words(part)]


def _is_bare(answer: str) -> bool:
    parts = answer.lower().split()
    sentence = parts[0] in words.GRAMMAR or {"is", "ist"} & set(parts) or acts_in(answer)
    return len(parts) <= _LONGEST_BARE_ANSWER and not sentence


def _take_proper(
    draft: Draft, parameters: list[Parameter], text: str, subject: set[str], kind: Kind
) -> str:
    split = any(p.kind is Kind.PLACE or "postal" in p.cues for p in parameters)
    name = None
    for parameter in (p for p in parameters if p.kind is kind):
        if value := name or find_proper(parameter, text, subject, split=split):
            text = text.replace(value, words.BLANK * len(value))
            if kind is Kind.NAME:
                name = value if " " in value else None
                value = part_of_name(parameter, value)
            draft.arguments[parameter.name] = value
    return text


def _take_message(
    draft: Draft, parameter: Parameter, tool: ToolSpec, message: str, rest: str, *, answers: bool
) -> None:
    """A wish such as "I want to report a problem" does not yet say what the problem is."""
    if parameter.name in draft.arguments:
        return
    because = _BECAUSE.search(message)
    own = concepts(f"{tool.name} {tool.title} {parameter.name} problem number phone email name")
    told = [w for w in words.content_words(rest) if not (concepts(w) & own or acts_in(w))]
    if parameter.name == draft.asked and (answers or told):
        draft.arguments[parameter.name] = message
    elif (labelled := _LABELLED.search(message)) and _labels(labelled["label"], parameter):
        draft.arguments[parameter.name] = labelled["value"]
    elif (quoted := _IN_QUOTES.search(message)) and concepts(rest) & concepts(parameter.name):
        draft.arguments[parameter.name] = quoted[1]
    elif because and "reason" in parameter.cues:
        draft.arguments[parameter.name] = because[0]
    elif parameter.required and not draft.asked and len(told) >= (2 if tool.writes else 1):
        draft.arguments[parameter.name] = message


def _labels(label: str, parameter: Parameter) -> bool:
    """As in "Note for the driver: ring twice"."""
    return bool(concepts(label) & concepts(parameter.name))
