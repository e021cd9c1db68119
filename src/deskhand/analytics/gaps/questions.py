"""Stores the open questions of conversations, and erases them."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any

import sqlalchemy as sa

from deskhand.analytics.gaps.repeats import fingerprint
from deskhand.analytics.gaps.summary import lock_gaps, summarize
from deskhand.analytics.gaps.tables import gap_questions
from deskhand.analytics.outcomes import OpenQuestion

_MAX_LENGTH = 1_000
_q = gap_questions.c


def replace_questions(
    conn: sa.Connection,
    account_id: int,
    from_seqs: Mapping[int, int],
    found: Mapping[int, Sequence[OpenQuestion]],
) -> None:
    """Replace each conversation's questions from a seq on. One that stays keeps its gap."""
    wanted: dict[tuple[int, int], dict[str, Any]] = {
        (conversation_id, question.seq): {
            "at": question.at,
            "text": question.text[:_MAX_LENGTH].replace("\0", ""),
            "reason": question.reason,
            "staff_reply_seqs": list(question.staff_reply_seqs),
        }
        for conversation_id, questions in found.items()
        for question in questions
    }
    stored = sa.select(*_q["id", "conversation_id", "seq", "at", "text", "reason"])
    stored = stored.add_columns(_q.staff_reply_seqs).where(_q.conversation_id.in_(from_seqs))
    gone = []
    for row in conn.execute(stored).all():
        key = row.conversation_id, row.seq
        if row.seq < from_seqs[row.conversation_id]:
            continue
        if key not in wanted or wanted[key]["text"] != row.text:
            gone.append(row.id)
        elif not (values := wanted.pop(key)).items() <= row._asdict().items():
            conn.execute(gap_questions.update().filter_by(id=row.id).values(values))
    if gone:
        _delete(conn, account_id, _q.id.in_(gone))
    if wanted:
        added = [
            {"conversation_id": id, "seq": seq, "fingerprint": fingerprint(rest["text"])} | rest
            for (id, seq), rest in wanted.items()
        ]
        conn.execute(gap_questions.insert().values(account_id=account_id), added)


def erase_questions(
    conn: sa.Connection, account_id: int, conversation_ids: Collection[int]
) -> None:
    """Take conversations that are about to be deleted out of all that their gaps show and store."""
    _delete(conn, account_id, _q.conversation_id.in_(conversation_ids))


def _delete(conn: sa.Connection, account_id: int, which: sa.ColumnElement[bool]) -> None:
    lock_gaps(conn, account_id)
    left = conn.scalars(gap_questions.delete().where(which).returning(_q.gap_id))
    summarize(conn, {id for id in left if id is not None})
