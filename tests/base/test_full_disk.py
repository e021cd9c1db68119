import pytest
import sqlalchemy as sa

from tests.support.scripted import says


@pytest.mark.sqlite
def test_a_full_disk_refuses_messages_and_loses_none_that_was_acknowledged(server, admin, model):
    """A cap on the file's pages makes SQLite fail as it does on a full disk."""
    model.always(says("Noted."))
    chat, pages = admin.chat(), [1]
    sa.event.listen(
        server.app.db.engine,
        "checkout",
        lambda connection, *_: connection.execute(f"PRAGMA max_page_count={pages[0]}"),
    )
    texts = [f"{number} " + "words " * 2000 for number in range(5)]

    statuses = [admin.post(f"{chat.path}/messages", json={"text": t}).status_code for t in texts]
    pages[0] = 1_000_000

    assert 503 in statuses
    assert set(statuses) <= {202, 503}
    assert chat.say("Room again")[-1]["text"] == "Noted."
    stored = [text for text, status in zip(texts, statuses, strict=True) if status == 202]
    assert chat.texts("customer") == [*stored, "Room again"]
