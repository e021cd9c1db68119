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
    Redactor,
    answer_document,
    as_document_text,
    draft_from,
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
    """What is left out is taken from the gap's draft."""

    text: Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=20_000)]
    question: Line | None = Field(None, description="The document's title.")
    wordings: list[Line] | None = Field(
        None, max_length=MAX_WORDINGS, description="Other ways to ask, which find the answer too."
    )
    assistant_ids: list[Id] | None = Field(None, max_length=1000, description="`null` means all.")
    keep_details: bool = Field(False, description="Saves what looks like a personal detail.")


@dataclass(frozen=True)
class AnsweredGap(Gap):
    """`searchable` is false if the document is still being indexed, or that has failed."""

    searchable: bool


async def find_remaining_details(
    app: Services, account_id: int, id: int, answer: NewAnswer
) -> list[str]:
    """Return the personal details that saving would drop or refuse. Placeholders are an error."""
    _refuse_placeholders(answer)
    redactor = Redactor(app, account_id, await app.db.read(read_material, account_id, id))
    asked = await redactor.find("\n".join([answer.question or "", *(answer.wordings or ())]))
    found = [*(each.text for each in asked), *await _details_of_askers(redactor, answer.text)]
    return list(dict.fromkeys(found))


async def answer_gap(app: Services, by: Actor, id: int, answer: NewAnswer) -> AnsweredGap:
    """Add an answer to the knowledge and close its gap. Return once a search finds it."""
    _refuse_placeholders(answer)
    material = await app.db.read(read_material, by.account_id, id)
    _refuse_answered(material.gap)
    redactor = Redactor(app, by.account_id, material)
    if not answer.keep_details and (details := await _details_of_askers(redactor, answer.text)):
        message = f"The answer has a detail of a customer who asked: {details[0]}. Take it out."
        raise Invalid(message, field="text")

    async def cleaned(text: str) -> str:
        return text if answer.keep_details else await redactor.clean_question(text)

    draft = await draft_from(material, redactor)
    question = await cleaned(answer.question or "") or draft.question
    if answer.wordings is None:
        wordings = [draft.question, *draft.wordings]
    else:
        wordings = [await cleaned(each) for each in answer.wordings]
    others = [each for each in dict.fromkeys(wordings) if each and each != question]
    readers = answer if "assistant_ids" in answer.model_fields_set else draft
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


def _refuse_placeholders(answer: NewAnswer) -> None:
    texts = {"question": answer.question, "wordings": "\n".join(answer.wordings or ())}
    for field, text in (texts | {"text": answer.text}).items():
        if found := PLACEHOLDER.search(text or ""):
            message = f"{found[0]} stands for a personal detail. Reword that part, or delete it."
            raise Invalid(message, field=field)


async def _details_of_askers(redactor: Redactor, text: str) -> list[str]:
    """Return what is surely a detail of someone who asked."""
    found = (each.text for each in await redactor.find(text) if each.is_known)
    return [each for each in found if not _MAY_BE_CHANCE.fullmatch(each)]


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
