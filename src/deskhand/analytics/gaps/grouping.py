"""Puts new questions into gaps."""

import sqlalchemy as sa

from deskhand.analytics import counting
from deskhand.analytics.gaps.summary import lock_gaps, summarize
from deskhand.analytics.gaps.tables import gap_questions, gaps
from deskhand.language.dialogue_acts import topic_words
from deskhand.services import Services


async def catch_up(app: Services, account_id: int) -> bool:
    """Group what is new, before gaps are read. Return False if too much is left."""
    complete = await counting.catch_up(app.db, account_id)
    await app.db.write(_group, account_id)
    return complete


def _group(conn: sa.Connection, account_id: int) -> None:
    lock_gaps(conn, account_id)
    own = sa.select(gaps.c.id, gaps.c.question).filter_by(account_id=account_id)
    known = {topic_words(question): id for id, question in conn.execute(own)}
    new = sa.select(*gap_questions.c["id", "text"]).filter_by(account_id=account_id, gap_id=None)
    for id, text in conn.execute(new).all():
        if (topic := topic_words(text)) not in known:
            adding = gaps.insert().values(account_id=account_id).returning(gaps.c.id)
            known[topic] = conn.scalar(adding)
        conn.execute(gap_questions.update().filter_by(id=id).values(gap_id=known[topic]))
        summarize(conn, [known[topic]])
