"""Overview and Gaps with 100,000 conversations, against 1,000 in the same run.

    python -m benchmarks.results

At both sizes, all conversations lie in the last 30 days, so that the pages have to cover them all.
"""

import random
from datetime import timedelta
from time import perf_counter, sleep
from uuid import UUID

from benchmarks.console import BATCH, compare, empty_console
from deskhand.analytics.counting import count_in_background
from deskhand.base import clock
from deskhand.conversations.entries import (
    Message,
    ModelStep,
    Note,
    OwnerChange,
    Rating,
    ToolCall,
    ToolResult,
    dump_body,
)
from deskhand.conversations.search_index import index_queued_texts
from deskhand.conversations.tables import contacts, conversations, entries, identities, usage
from deskhand.tools.tables import calls

PAGES = ("/overview", "/overview?days=30", "/gaps", "/overview/conversations?detail=unanswered")
PERIOD = timedelta(days=29)
SYLLABLES = [consonant + vowel for consonant in "bdfgklmnprt" for vowel in "aiou"]


def rare_question(rng):
    """Ask about a made-up product. A few come often, and most seldom, as real questions do."""
    topic = random.Random(int(3000 ** rng.random()))
    words = ("".join(topic.choices(SYLLABLES, k=3)) for _ in range(2))
    return f"Do you sell {' '.join(words)}?"


def timed_log(rng, kind):
    """Yield each entry with the seconds before it."""
    thinking = rng.lognormvariate(1, 0.7)
    if kind in ("ok", "failed"):
        yield 0, Message("customer", "Is SN-48213 still under warranty?")
        yield thinking, ToolCall("call", "warranty", {"serial": "SN-48213"}, ModelStep(1))
        yield 0, ToolResult("call", 2, kind, "Covered until May.")
        yield 1, Message("assistant", "The warranty runs until May.", step=ModelStep(3))
    else:
        yield 0, Message("customer", rare_question(rng))
        yield thinking, Message("assistant", "I do not know.", step=ModelStep(1))
    if kind == "handoff":
        yield 5, Note("assistant", "Reason: no answer")
        yield 0, OwnerChange("staff", "auto")
        yield rng.lognormvariate(6, 1), Message("staff", "Yes, we do.")
    if rng.random() < 0.2:
        yield 20, Rating("good" if kind == "ok" else "bad")


def conversation_rows(n, account_id, assistant_id, began):
    rng, own, at = random.Random(n), {"id": n, "account_id": account_id}, began
    (kind,) = rng.choices(("ok", "failed", "unanswered", "handoff"), (70, 5, 15, 10))
    log = list(timed_log(rng, kind))
    yield contacts, own | {"verified": False}
    yield identities, {"id": n, "contact_id": n, "source": "api"}
    links = {"assistant_id": assistant_id, "contact_id": n, "identity_id": n, "origin": "api"}
    state = {"uuid": UUID(int=n), "display_id": n, "status": "closed", "last_seq": len(log)}
    yield conversations, own | links | state | {"updated_at": began}
    own |= {"conversation_id": n, "at": began}
    for seq, (seconds, body) in enumerate(log, 1):
        at += timedelta(seconds=seconds)
        stored = {"kind": body.kind, "body": dump_body(body).decode()}
        yield entries, {"conversation_id": n, "seq": seq, "at": at, **stored}
    tokens = {"input_tokens": rng.randint(900, 4000), "output_tokens": 40, "cached_tokens": 800}
    yield usage, own | tokens | {"assistant_id": assistant_id, "model": "openai:gpt-4o"}
    if kind in ("ok", "failed"):
        call = {"call_seq": 2, "tool": f"tool_{n % 8}", "outcome": kind, "sent": True}
        trace = {"arguments": {}, "model_sees": "", "attempts": []}
        yield calls, own | call | trace | {"duration_ms": int(rng.lognormvariate(5, 1))}


def seed(conn, numbers, owners, start, step):
    tables = {}
    for n in numbers:
        for table, row in conversation_rows(n, *owners, start + n * step):
            tables.setdefault(table, []).append(row)
    for table, rows in tables.items():
        conn.execute(table.insert(), rows)


def filled_console(stack, size):
    server, console, owners = empty_console(stack)
    db, start, began = server.app.db, clock.now() - PERIOD, perf_counter()
    step = (PERIOD - timedelta(minutes=5)) / size
    for first in range(1, size, BATCH):
        server.run(db.write(seed, range(first, first + BATCH), owners, start, step))
    server.run(index_queued_texts(db))
    server.run(count_in_background(db))
    figures = server.admin.get("/statistics", params={"days": 30}).json()
    assert (figures["conversations"], figures["complete"]) == (size, True), figures
    while not server.admin.get("/gaps").json()["complete"]:
        sleep(1)
    print(
        f"{size} conversations stored, counted and grouped in {perf_counter() - began:.0f} s",
        flush=True,
    )
    return console


if __name__ == "__main__":
    compare(filled_console, PAGES)
