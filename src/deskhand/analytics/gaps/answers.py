"""Answers a gap with a document in the knowledge, dismisses it, or opens it again."""

import asyncio
import re
from contextlib import suppress
from dataclasses import dataclass
from typing import Annotated

import sqlalchemy as sa
from pydantic import Field, StringConstraints

from deskhand.accounts import audit
from deskhand.accounts.roles import Actor
from deskhand.analytics.gaps import store
from deskhand.analytics.gaps.drafts import (
    MAX_WORDINGS,
    Material,
    Redactor,
    answer_document,
    as_document_text,
    read_material,
)
from deskhand.analytics.gaps.redaction import PLACEHOLDER
from deskhand.analytics.gaps.store import Gap
from deskhand.base.errors import Conflict, Invalid
from deskhand.base.validation import Id, Input, Line, validated
from deskhand.knowledge import manage
from deskhand.knowledge.definition import DocumentFields
from deskhand.services import Services

_INDEXING_SECONDS = 20  # that a request waits for its answer to be searchable
_POLL_SECONDS = 0.05
_MAY_BE_CHANCE = re.compile(r"[^\W\d]+|.{1,4}")  # one word, or a short number


class NewAnswer(Input):
    """An answer, which is saved as it is sent."""

    text: Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=20_000)]
    question: Line | None = Field(None, description="The title. The default is the gap's question.")
    wordings: list[Line] | None = Field(
        None, max_length=MAX_WORDINGS, description="Other ways to ask, which find the answer too."
    )
    assistant_ids: list[Id] | None = Field(None, max_length=1000, description="`null` means all.")


@dataclass(frozen=True)
class AnsweredGap(Gap):
    """`searchable` is false if the document is still being indexed, or that has failed."""

    searchable: bool


async def find_remaining_details(
    app: Services, account_id: int, id: int, answer: NewAnswer
) -> list[str]:
    """Return what looks like a personal detail in an answer. Placeholders are an error."""
    material = await app.db.read(read_material, account_id, id)
    redactor = Redactor(app, account_id, material)
    await _refuse_placeholders(material, redactor, answer.text)
    asked = await redactor.find("\n".join([answer.question or "", *(answer.wordings or ())]))
    known = (each for each in await redactor.find(answer.text) if each.is_known)
    told = (each for each in known if not _MAY_BE_CHANCE.fullmatch(each.text))
    return list(dict.fromkeys(each.text for each in (*asked, *told)))


async def answer_gap(app: Services, by: Actor, id: int, answer: NewAnswer) -> AnsweredGap:
    """Add an answer to the knowledge and close its gap. Return once a search finds it."""
    material = await app.db.read(read_material, by.account_id, id)
    _refuse_answered(material.gap)
    redactor = Redactor(app, by.account_id, material)
    await _refuse_placeholders(material, redactor, answer.text)
    # Of customers' words, only the question that the list shows is saved without being sent.
    shown = await redactor.clean_question(material.gap.question)
    earlier = material.earlier
    kept = [earlier.question, *earlier.wordings] if earlier else []
    question = answer.question or (earlier.question if earlier else shown) or f"#{material.gap.id}"
    wordings = [*kept, shown] if answer.wordings is None and earlier else answer.wordings or []
    others = [each for each in dict.fromkeys(wordings) if each and each != question][:MAX_WORDINGS]
    readers = answer if "assistant_ids" in answer.model_fields_set else earlier or material
    values = {"title": question, "assistant_ids": readers.assistant_ids}
    fields = validated(DocumentFields, values | {"text": as_document_text(others, answer.text)})
    gap = await app.db.write(_save, by, id, fields)
    return AnsweredGap(**vars(gap), searchable=await _wait_until_indexed(app, gap))


def dismiss_gap(conn: sa.Connection, by: Actor, id: int) -> Gap:
    gap = store.locked_gap(conn, by.account_id, id)
    _refuse_answered(gap)
    if gap.status == "dismissed":
        return gap
    # By its number, as the audit log outlives a customer's erasure.
    audit.record(conn, by, "gap.dismissed", str(gap.id))
    return store.close_gap(conn, by.account_id, id, None)


def restore_gap(conn: sa.Connection, by: Actor, id: int) -> Gap:
    """Open a dismissed gap again."""
    gap = store.locked_gap(conn, by.account_id, id)
    _refuse_answered(gap)
    if gap.status == "open":
        return gap
    audit.record(conn, by, "gap.reopened", str(gap.id))
    return store.reopen_gap(conn, by.account_id, id)


def _refuse_answered(gap: Gap) -> None:
    if gap.status == "answered" and gap.document_id:
        raise Conflict("This gap has been answered. To change the answer, edit its document.")


async def _refuse_placeholders(material: Material, redactor: Redactor, text: str) -> None:
    """Refuse a placeholder that is left from a draft. Any other is the writer's own text."""
    if not (marks := PLACEHOLDER.findall(text)):
        return
    for question in material.questions:
        draft = await redactor.clean_replies(question) if question.staff_replies else ""
        if left := next((mark for mark in marks if mark in draft), None):
            message = f"{left} stands for a personal detail. Reword that part, or delete it."
            raise Invalid(message, field="text")


def _save(conn: sa.Connection, by: Actor, id: int, fields: DocumentFields) -> Gap:
    gap = store.locked_gap(conn, by.account_id, id)
    _refuse_answered(gap)
    earlier = answer_document(conn, gap)
    if earlier and earlier.kind == "text":  # a second answer might contradict the first
        document = manage.store_change(conn, by, earlier.id, fields, None)
    else:
        document = manage.store_new(conn, by, fields, None)
    return store.close_gap(conn, by.account_id, id, document.id)


async def _wait_until_indexed(app: Services, gap: Gap) -> bool:
    """Wait for the document's job, on whichever server it runs. Return whether it succeeded."""
    with suppress(TimeoutError):
        async with asyncio.timeout(_INDEXING_SECONDS):
            while document := await app.db.read(answer_document, gap):
                if document.status != "pending":
                    return document.status == "ready"
                await asyncio.sleep(_POLL_SECONDS)
    return False
