"""Keeps a gap's row in step with its questions: its count, wording, status and centroid."""

from collections.abc import Collection, Sequence
from datetime import UTC, datetime
from typing import Any

import sqlalchemy as sa

from deskhand.analytics.gaps.tables import gap_questions, gap_revisions, gaps
from deskhand.analytics.gaps.titles import Wording, choose_title
from deskhand.analytics.gaps.vectors import pack, unpack
from deskhand.assistants.store import get_assistant_languages
from deskhand.base.schema import upsert
from deskhand.conversations.tables import contacts, conversations
from deskhand.llm.embedding import Vectors

MAX_CONVERSATION_IDS = 50
_SAMPLE = 50  # newest questions, which give a gap its centroid and its wording
_q = gap_questions.c

_Row = sa.Row[*tuple[Any, ...]]
_OWN = _q.gap_id == sa.bindparam("gap")
_SINCE = _q.at > sa.bindparam("since")
_STATE = sa.select(*gaps.c["id", "closed_as", "closed_at", "method"])
_NEWEST = sa.select(*_q["at", "text", "method", "vector", "conversation_id"]).where(_OWN)
_NEWEST = _NEWEST.order_by(_q.at.desc()).limit(_SAMPLE)
_COUNT = sa.select(sa.func.count(_q.conversation_id.distinct())).where(_OWN, _SINCE)
_UUID = sa.select(conversations.c.uuid).where(conversations.c.id == _q.conversation_id)
_ASKERS = sa.select(_UUID.scalar_subquery()).select_from(gap_questions).where(_OWN, _SINCE)
_ASKERS = _ASKERS.order_by(_q.at.desc(), _q.conversation_id.desc())
_ASKERS = _ASKERS.limit(4 * MAX_CONVERSATION_IDS)  # a conversation may have several questions
_LANGUAGES_AND_NAMES = (
    sa.select(*conversations.c["id", "assistant_id", "language"], contacts.c.name)
    .join_from(conversations, contacts, conversations.c.contact_id == contacts.c.id)
    .where(conversations.c.id.in_(sa.bindparam("ids", expanding=True)))
)
_UPDATE = gaps.update().where(gaps.c.id == sa.bindparam("gap"))
_EVER = datetime(1970, 1, 1, tzinfo=UTC)


def lock_gaps(conn: sa.Connection, account_id: int) -> None:
    """Take the lock on an account's gaps, and raise their revision."""
    conn.execute(_raising(conn, account_id, sa.true()))


def lock_gaps_at(conn: sa.Connection, account_id: int, revision: int) -> bool:
    """Do as `lock_gaps` if the gaps are still at this revision. Return whether they are."""
    raising = _raising(conn, account_id, gap_revisions.c.revision == revision)
    return conn.scalar(raising.returning(gap_revisions.c.revision)) is not None


def _raising(conn: sa.Connection, account_id: int, only_if: sa.ColumnElement[bool]) -> sa.Insert:
    first = upsert(conn, gap_revisions).values(account_id=account_id, revision=1)
    following = {"revision": gap_revisions.c.revision + 1}
    return first.on_conflict_do_update(index_elements=["account_id"], set_=following, where=only_if)


def summarize(conn: sa.Connection, ids: Collection[int], method: str | None = None) -> None:
    """Work out these gaps' rows again, and delete those without a question. Needs the lock.

    Where a gap's questions have vectors of several methods, its centroid changes to `method`.
    """
    for gap in conn.execute(_STATE.where(gaps.c.id.in_(ids))).all():
        if not (newest := conn.execute(_NEWEST, {"gap": gap.id}).all()):
            conn.execute(gaps.delete().filter_by(id=gap.id))
            continue
        has_failed_again = gap.closed_as == "answered" and newest[0].at > gap.closed_at
        counted = {"gap": gap.id, "since": gap.closed_at if has_failed_again else _EVER}
        uuids = dict.fromkeys(map(str, conn.scalars(_ASKERS, counted)))
        values = {
            "status": "open" if has_failed_again else gap.closed_as or "open",
            "count": conn.scalar(_COUNT, counted),
            "last_asked_at": newest[0].at,
            "conversation_ids": list(uuids)[:MAX_CONVERSATION_IDS],
        }
        conn.execute(_UPDATE, {"gap": gap.id} | values | _center(conn, newest, method, gap.method))


def _center(
    conn: sa.Connection, questions: Sequence[_Row], *preferred: str | None
) -> dict[str, object]:
    """Return the questions' centroid, and a typical wording."""
    first = next((q for each in preferred for q in questions if q.method == each), questions[0])
    size = len(first.vector)
    alike = [q for q in reversed(questions) if q.method == first.method and len(q.vector) == size]
    vectors = unpack([each.vector for each in alike], size)
    centroid = vectors.mean(axis=0)
    title = _title(conn, alike, vectors @ centroid)
    return {"question": title, "method": first.method, "centroid": pack(centroid)}


def _title(conn: sa.Connection, questions: Sequence[_Row], typicalities: Vectors) -> str:
    if len({each.text for each in questions}) == 1:
        return str(questions[0].text)
    ids = [each.conversation_id for each in questions]
    askers = {row.id: row for row in conn.execute(_LANGUAGES_AND_NAMES, {"ids": ids})}
    defaults = get_assistant_languages(conn, {each.assistant_id for each in askers.values()})
    wordings = []
    for question, typicality in zip(questions, typicalities.tolist(), strict=True):
        asker = askers[question.conversation_id]
        default = defaults[asker.assistant_id].partition("-")[0]
        language = (asker.language or default).partition("-")[0]
        wordings.append(
            Wording(question.text, typicality, language, language == default, asker.name)
        )
    return choose_title(wordings)
