"""Gets texts out of the search index's queue, which a server does only for a full batch."""

import sqlalchemy as sa

from deskhand.conversations.search_index import BATCH_TEXTS, index_queued_texts


def _fill_the_batch(conn):
    erased = sa.text("INSERT INTO conversations_fts_queue (conversation_id, seq) VALUES (0, 1)")
    for _ in range(BATCH_TEXTS):
        conn.execute(erased)


def index_everything(server):
    server.run(server.app.db.write(_fill_the_batch))
    server.run(index_queued_texts(server.app.db))
