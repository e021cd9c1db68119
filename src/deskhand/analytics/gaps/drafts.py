"""Drafts a gap's answer from its questions and staff's reply, without their personal details."""

import asyncio
import json
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import astuple, dataclass, replace
from uuid import UUID

import sqlalchemy as sa

from deskhand.analytics.gaps import store
from deskhand.analytics.gaps.redaction import (
    Detail,
    KnownDetails,
    find_details,
    with_placeholders,
    without_details,
)
from deskhand.analytics.gaps.replies import general_part
from deskhand.analytics.gaps.store import Gap, GapQuestion
from deskhand.assistants.assignable import assistant_names
from deskhand.assistants.store import get_assistant_fields
from deskhand.base.files import load_file
from deskhand.base.pagination import PageRequest
from deskhand.conversations import log
from deskhand.conversations.conversation import Conversation
from deskhand.conversations.entries import EntryBody, Message, ToolCall, ToolResult, Update
from deskhand.conversations.store import find_in_account
from deskhand.knowledge.document import Document
from deskhand.knowledge.readers.interface import SEARCH_ONLY
from deskhand.knowledge.store import find_documents
from deskhand.knowledge.tables import documents
from deskhand.language.courtesies import strip_courtesies
from deskhand.language.detection import evident_language, is_in_another_language
from deskhand.language.dialogue_acts import read_reply, topic_words
from deskhand.services import Services
from deskhand.tools.fields.slugs import BUILT_IN

MAX_WORDINGS = 10
NEWEST_QUESTIONS = 50  # that a draft is made from
_LONGEST_QUESTION = 200
_MAX_QUESTION_READ = 1000
_MAX_READ = 4000  # characters of one message or result
_MAX_LOOKED_UP = 10  # details that the knowledge is searched for
_HEADING = f"# {SEARCH_ONLY}"
_BETWEEN_WORDINGS = " · "


@dataclass(frozen=True)
class Draft:
    """What an answer starts from. `text` is empty if staff have not replied."""

    question: str
    wordings: list[str]
    text: str
    assistant_ids: list[int] | None  # None stands for all


@dataclass(frozen=True)
class Asker:
    """A conversation in which a gap's question was asked."""

    conversation: Conversation
    log: list[EntryBody]


@dataclass(frozen=True)
class Material:
    """All that is read of a gap for its answer."""

    gap: Gap
    questions: list[GapQuestion]
    askers: dict[UUID, Asker]
    instructions: str  # of the assistants that were asked
    assistant_ids: list[int] | None
    earlier: Draft | None  # its answer, if that has failed a customer since


def read_material(conn: sa.Connection, account_id: int, id: int) -> Material:
    gap = store.get_gap(conn, account_id, id)
    window = PageRequest(limit=NEWEST_QUESTIONS)
    questions = store.list_questions(conn, account_id, id, window).items
    askers = {}
    for uuid in {each.conversation_id for each in questions}:
        conversation = find_in_account(conn, account_id, uuid)
        start = max(conversation.last_seq - log.PAGE_SIZE, 0)
        askers[uuid] = Asker(conversation, [e.body for e in log.read(conn, conversation.id, start)])
    living = assistant_names(conn, account_id).keys()
    asked = sorted(living & {each.conversation.assistant_id for each in askers.values()})
    instructions = "\n".join(get_assistant_fields(conn, each).instructions for each in asked)
    # Where all knowledge is shared, so is the answer.
    restricted = sa.exists().where(documents.c.account_id == account_id, ~documents.c.shared)
    readers = asked if asked and conn.scalar(sa.select(restricted)) else None
    earlier = _earlier_answer(conn, gap, asked)
    return Material(gap, questions, askers, instructions, readers, earlier)


def answer_document(conn: sa.Connection, gap: Gap) -> Document | None:
    """Return the document that a gap was answered with, unless it was deleted."""
    return next(iter(find_documents(conn, documents.c.id == gap.document_id)), None)


def as_document_text(wordings: list[str], answer: str) -> str:
    """Put the wordings in a heading, whose words find every part of the answer below it.

    No model gets that heading, so none can quote one customer's words to another.
    """
    return f"{_HEADING}{_BETWEEN_WORDINGS.join(wordings)}\n\n{answer}" if wordings else answer


def read_answer(conn: sa.Connection, document: Document) -> Draft:
    """Return the parts of a document that `as_document_text` wrote. Only a text has any."""
    token = document.file_token if document.kind == "text" else None
    text = load_file(conn, token).content.decode() if token else ""
    heading = re.match(rf"{re.escape(_HEADING)}(.*)\n+", text)
    wordings = heading[1].split(_BETWEEN_WORDINGS) if heading else []
    answer = text[heading.end() :] if heading else text
    return Draft(document.title, wordings, answer, document.assistant_ids)


def _earlier_answer(conn: sa.Connection, gap: Gap, asked: list[int]) -> Draft | None:
    if not (document := answer_document(conn, gap)) or document.kind != "text":
        return None
    saved = read_answer(conn, document)
    readers = None if saved.assistant_ids is None else sorted({*saved.assistant_ids, *asked})
    return replace(saved, assistant_ids=readers)


class Redactor:
    """Finds personal details in a gap's texts. Those in the knowledge are the business's own."""

    def __init__(self, app: Services, account_id: int, material: Material) -> None:
        self._app, self._account_id, self._material = app, account_id, material
        self._known: dict[UUID | None, KnownDetails] = {}
        self._published: dict[str, bool] = {}

    async def find(self, text: str, origin: UUID | None = None) -> list[Detail]:
        """Return the details of a text from one conversation, or else of any of the gap's."""
        found = await asyncio.to_thread(lambda: find_details(text, self._learn(origin)))
        return [each for each in found if not await self._is_published(each)]

    async def clean_question(self, text: str, origin: UUID | None = None) -> str:
        """Return a question without its personal details. It is empty if nothing else is left."""
        text = strip_courtesies(text[:_MAX_QUESTION_READ])[0]
        text = without_details(text, await self.find(text, origin))
        if len(text) > _LONGEST_QUESTION:
            text = " ".join(re.findall(r"[^.!?]+\?", text)) or text
        if not any(map(str.isalnum, text)):
            return ""
        # By characters, since some scripts have no spaces.
        return text if len(text) <= _LONGEST_QUESTION else f"{text[:_LONGEST_QUESTION]}…"

    async def clean_replies(self, question: GapQuestion) -> str:
        """Return what staff answered that holds for every customer."""
        texts = (general_part(strip_courtesies(t[:_MAX_READ])[0]) for t in question.staff_replies)
        text = "\n\n".join(each for each in texts if read_reply(each).informs)
        return with_placeholders(text, await self.find(text, question.conversation_id))

    def _learn(self, origin: UUID | None) -> KnownDetails:
        if origin not in self._known:
            askers = self._material.askers
            self._known[origin] = _known_details([askers[origin]] if origin else askers.values())
        return self._known[origin]

    async def _is_published(self, detail: Detail) -> bool:
        if detail.kind == "NAME" and " " not in detail.text:  # many people share one
            return False
        if detail.text not in self._published and len(self._published) < _MAX_LOOKED_UP:
            passages = await self._app.knowledge.search(self._account_id, detail.text, limit=5)
            self._published[detail.text] = any(detail.is_in(each.text) for each in passages)
        return self._published.get(detail.text) or detail.is_in(self._material.instructions)


async def draft_answer(
    app: Services, account_id: int, id: int, reply_in: UUID | None = None
) -> Draft:
    """Draft an answer from staff's reply in that conversation, or else from their latest."""
    material = await app.db.read(read_material, account_id, id)
    redactor = Redactor(app, account_id, material)
    gap, earlier = material.gap, material.earlier
    reply, first = "", gap.question
    for each in material.questions:
        is_new = not (earlier and gap.closed_at) or each.at > gap.closed_at
        is_wanted = each.conversation_id == reply_in if reply_in else is_new
        if is_wanted and each.staff_replies and (reply := await redactor.clean_replies(each)):
            first = each.text  # the reply fits this wording
            break
    questions = sorted(material.questions, key=lambda each: each.text != first)
    asked = [await redactor.clean_question(each.text, each.conversation_id) for each in questions]
    asked = await asyncio.to_thread(_own_language_first, list(filter(None, asked)), reply)
    # Up to half of the places are left for the wordings that have failed since.
    kept = [earlier.question, *earlier.wordings] if earlier else []
    new = list(_with_new_words(asked, kept))
    kept = kept[: 1 + MAX_WORDINGS - min(len(new), MAX_WORDINGS // 2)]
    question, *wordings = [*kept, *new] or asked[:1] or [""]
    text = f"{earlier.text}\n\n{reply}".strip() if earlier else reply
    return Draft(question, wordings[:MAX_WORDINGS], text, (earlier or material).assistant_ids)


def _own_language_first(wordings: list[str], reply: str) -> list[str]:
    """Put a wording in the reply's language first, since the first becomes the answer's title."""
    if language := evident_language(reply):
        fitting = (each for each in wordings if not is_in_another_language(each, language))
        if first := next(fitting, None):
            return [first, *wordings]
    return wordings


def _with_new_words(wordings: Iterable[str], before: list[str]) -> Iterator[str]:
    """Yield the wordings that add a word by which the answer can be found."""
    seen = set(topic_words("\n".join(before)))
    for each in wordings:
        if not (words := topic_words(each)) <= seen:
            seen |= words
            yield each


def _known_details(askers: Iterable[Asker]) -> KnownDetails:
    known = KnownDetails()
    for asker in askers:
        contact = asker.conversation.contact
        known.add_name(contact.name or "")
        for identifier, email, phone in map(astuple, (contact.proven, contact.claimed)):
            known.add_value(identifier or "")
            known.add_value(email or "", "EMAIL")
            known.add_value(phone or "", "PHONE")
        known.add_record({"customer": contact.attributes | asker.conversation.variables})
        _learn_from_log(known, asker.log)
    return known


def _learn_from_log(known: KnownDetails, bodies: list[EntryBody]) -> None:
    own_calls = set()  # what the built-in tools return is the business's knowledge
    for body in bodies:
        match body:
            case Message(author="customer") | Update():
                known.add_text(body.text[:_MAX_READ])
            case Message(author="staff"):
                for name in (body.sender or "", *strip_courtesies(body.text[:_MAX_READ])[1]):
                    known.add_name(name)
            case ToolCall() if body.tool not in BUILT_IN:
                own_calls.add(body.call_id)
                known.add_record(body.arguments)
            case ToolResult() if body.call_id in own_calls:
                record = body.text[:_MAX_READ]
                with suppress(ValueError):
                    record = json.loads(body.text, parse_float=str)
                known.add_record(record)
