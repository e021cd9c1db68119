"""Slot filling: takes a call's values from a message. The LLM may quote, but never supply them."""

import re
from dataclasses import dataclass
from datetime import datetime

from deskhand.keyless import intents
from deskhand.keyless.dates import fill_date_slots, parse_slot_dates
from deskhand.keyless.entities import fill_named_entities, fill_token_slots
from deskhand.keyless.glossary import concepts
from deskhand.keyless.intents import find_intents, find_search_term, is_search
from deskhand.keyless.options import find_option, find_yes_or_no
from deskhand.keyless.prompts import Prompter
from deskhand.keyless.similarity import Similarity
from deskhand.keyless.slots import TIME_TYPES, Slot, SlotType, search_slot, tool_slots
from deskhand.keyless.state import DraftCall
from deskhand.keyless.words import MASK, STOP_WORDS, content_words, find_verbatim, parse_yes_no
from deskhand.llm.interface import ToolSpec

_TEXT_SLOTS = (SlotType.NAME, SlotType.PLACE, SlotType.ADDRESS, SlotType.TEXT)
_LEAD_IN = re.compile(
    r"^.{0,30}\b(?:heißt|lautet|called|named|name is) |"
    r"^(?:(?:it['\u2019]?s|it is|that['\u2019]s|the|an?|in|to|from|for|sure|yes|ok|es ist|das ist|"
    r"der|die|das|den|nach|von|für|ja)\b[, ]+)+|[, ]+(?:please|thanks|bitte|danke)$",
    re.I,
)
_BEFORE_PROPER = r"\b(?:of|for|called|named|namens) (?=[A-Z])"
_BECAUSE = re.compile(r"\b(?:because|reason(?: is|:)|weil|grund(?: ist|:)) [^.!?\n]+", re.I)
# As in "Note for the driver: ring twice".
_LABELLED = re.compile(r"(?P<label>(?:[^\W\d]+ ){0,3}[^\W\d]+): +(?P<value>[^\n]+)")
_IN_QUOTES = re.compile(r"(?:[\"„“«]|(?<!\w)')([^\"„“”»]{2,80}?)(?:[\"“”»]|'(?!\w))")
_VAGUE = frozenset({"something", "anything", "question", "help", "look", "irgendwas", "frage"})
_SAME_WORD = 0.85
_LONGEST_BARE_ANSWER = 4  # words
_MAX_READ = 2000  # characters in which values are looked for


@dataclass(frozen=True)
class SlotFiller:
    now: datetime
    similarity: Similarity
    prompter: Prompter
    tools: list[ToolSpec]

    async def fill(self, draft: DraftCall, tool: ToolSpec, message: str) -> DraftCall:
        """Return a copy of the draft, with what the message adds or corrects."""
        before, draft = draft, draft.model_copy(deep=True)
        slots = tool_slots(tool)
        asked = next((s for s in slots if s.name == draft.asked), None)
        text = message[:_MAX_READ]
        if asked and self._fill_bare_answer(draft, asked, text.strip(" .!")):
            return draft
        if asked and asked.kind in TIME_TYPES and text.strip(" .!").isdecimal():
            text = f"at {text}"
        dates = parse_slot_dates(slots, text, self.now.date())
        fill_date_slots(draft, slots, dates, self.now)
        subject = concepts(f"{tool.name} {tool.title}")
        text = fill_named_entities(draft, slots, dates.rest, subject, SlotType.ADDRESS)
        text = fill_named_entities(draft, slots, text, subject, SlotType.PLACE)
        others = [slot for each in self.tools for slot in tool_slots(each)]
        text = await fill_token_slots(draft, slots, text, self.similarity, others)
        text = fill_named_entities(draft, slots, text, subject, SlotType.NAME)
        for slot in slots:
            if (value := await self._find_choice(slot, draft, text)) is not None:
                draft.arguments[slot.name] = value
        for slot in sorted(slots, key=lambda s: s is not asked):
            untouched = draft.arguments.get(slot.name) == before.arguments.get(slot.name)
            if slot.kind is SlotType.FREE_TEXT and slot == search_slot(tool) and is_search(message):
                if thing := find_search_term(message, tool):
                    draft.arguments[slot.name] = thing
            elif slot.kind is SlotType.FREE_TEXT:
                _fill_free_text(draft, slot, tool, message, text, answers=draft == before)
            elif slot.kind in _TEXT_SLOTS and untouched:
                quote = await self._find_text(slot, tool, draft, text, message, draft == before)
                if quote and not await self._is_subject(quote, tool):
                    draft.arguments[slot.name] = quote
                    text = text.replace(quote, MASK)
        return draft

    async def _is_subject(self, quote: str, tool: ToolSpec) -> bool:
        """Return whether a quote is only the tool's own subject, in the other language."""
        return await self.similarity.best(quote.lower(), content_words(tool.title)) > _SAME_WORD

    def _fill_bare_answer(self, draft: DraftCall, asked: Slot, bare: str) -> bool:
        answer = parse_yes_no(bare) if asked.kind is SlotType.YES_NO else None
        if answer is not None:
            draft.arguments[asked.name] = answer
            return len(bare.split()) <= 2
        if asked.kind is SlotType.CODE and re.fullmatch(r"[1-9][\d ]*|\d+", bare):
            draft.arguments[asked.name] = bare
            return True
        return False

    async def _find_choice(self, slot: Slot, draft: DraftCall, text: str) -> object:
        asked, current = slot.name == draft.asked, draft.arguments.get(slot.name)
        if slot.kind is SlotType.CHOICE:
            return await find_option(slot, text, self.similarity, asked=asked, current=current)
        if slot.kind is SlotType.YES_NO and not (asked and current is not None):
            return await find_yes_or_no(slot, text, self.similarity)
        return None

    async def _find_text(
        self, slot: Slot, tool: ToolSpec, draft: DraftCall, text: str, message: str, idle: bool
    ) -> str | None:
        """Find the words for a text slot. `idle` says that the message gave no other value."""
        if slot.name == draft.asked and not intents.is_question(message):
            parts = (_LEAD_IN.sub("", part.strip(" .!")) for part in re.split(r"[|,]", text))
            answers = [part for part in parts if content_words(part)]
            if idle and slot.kind is SlotType.ADDRESS and re.search(r"\d", text):
                return _LEAD_IN.sub("", message.strip(" .!"))
            if len(answers) == 1 and _is_bare(answers[0]):
                return answers[0]
        if slot.name in draft.arguments and not (idle and intents.is_correction(message)):
            return None
        named = bool(concepts(text) & concepts(slot.name))
        if tool.writes and not (slot.required or named):
            return None
        if slot.kind is SlotType.TEXT and (quoted := _IN_QUOTES.search(message)):
            return quoted[1] if quoted[1] not in draft.arguments.values() else None
        own = concepts(f"{tool.name} {tool.title} {slot.name}")
        unknown = {w for w in content_words(text) if not (concepts(w) <= own or find_intents(w))}
        capital = re.search(r"(?<=[\w,|] )[A-ZÄÖÜ][a-zäöü]", text)
        plausible = slot.name == draft.asked or (
            slot.kind in (SlotType.TEXT, SlotType.PLACE) and (slot.required or capital or named)
        )
        if not (unknown and plausible):
            return None
        # A wrong guess costs a lookup nothing, so there the one unexplained phrase will do.
        phrases = _unexplained_phrases(text, own | concepts(tool.description))
        needed = slot.required and slot.kind is SlotType.TEXT
        if needed and not tool.writes and len(phrases) == 1:
            return phrases[0]
        proper = [each for each in phrases if re.search(_BEFORE_PROPER + re.escape(each), text)]
        if needed and len(proper) == 1:
            return proper[0]
        if needed and (thing := find_search_term(text.replace(MASK, ","), tool)):
            return thing
        answer = _LEAD_IN.sub("", await self.prompter.quote(slot, message))
        quote = find_verbatim(answer, message)
        said = content_words(quote or "")
        taken = {str(value).lower() for value in draft.arguments.values()}
        if not quote or not set(said) & unknown or quote.lower() in taken:
            return None
        if not find_verbatim(quote, text):  # part of it is another slot's value
            return None
        return quote if len(quote) < len(message.strip(" .!?")) else None


def _unexplained_phrases(text: str, own: set[str]) -> list[str]:
    def kept(word: re.Match[str]) -> str:
        known = concepts(word[0]) <= own or find_intents(word[0]) or word[0].lower() in _VAGUE
        return MASK if known else word[0]

    marked = re.sub(r"[^\W\d_]+", kept, text)
    parts = (part.strip(" -'\u2019") for part in re.split(r"[|,;:?!]|\.(?!\w)", marked))
    return [part for part in parts if content_words(part)]


def _is_bare(answer: str) -> bool:
    parts = answer.lower().split()
    sentence = parts[0] in STOP_WORDS or {"is", "ist"} & set(parts) or find_intents(answer)
    return len(parts) <= _LONGEST_BARE_ANSWER and not sentence


def _fill_free_text(
    draft: DraftCall, slot: Slot, tool: ToolSpec, message: str, rest: str, *, answers: bool
) -> None:
    """Fill a free-text slot. "I want to report a problem" does not yet say what the problem is."""
    if slot.name in draft.arguments:
        return
    because, labelled = _BECAUSE.search(message), _LABELLED.search(message)
    own = concepts(f"{tool.name} {tool.title} {slot.name} problem number phone email name")
    content = [w for w in content_words(rest) if not (concepts(w) & own or find_intents(w))]
    if slot.name == draft.asked and (answers or content):
        draft.arguments[slot.name] = message
    elif labelled and concepts(labelled["label"]) & concepts(slot.name):
        draft.arguments[slot.name] = labelled["value"]
    elif (quoted := _IN_QUOTES.search(message)) and concepts(rest) & concepts(slot.name):
        draft.arguments[slot.name] = quoted[1]
    elif because and "reason" in slot.cues:
        draft.arguments[slot.name] = because[0]
    elif slot.required and not draft.asked and len(content) >= (2 if tool.writes else 1):
        draft.arguments[slot.name] = message
