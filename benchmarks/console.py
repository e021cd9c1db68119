"""The inbox and the call log with 100,000 conversations, against 1,000 in the same run.

    python -m benchmarks.console

Two servers are asked in turn over HTTP, so that both meet the same load on the machine.
"""

from contextlib import ExitStack
from datetime import timedelta
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from time import perf_counter
from uuid import UUID

import sqlalchemy as sa

from deskhand.accounts.tables import staff
from deskhand.base import clock
from deskhand.conversations.entries import Message, ModelStep, ToolCall, ToolResult, dump_body
from deskhand.conversations.search_index import index_queued_texts
from deskhand.conversations.tables import contacts, conversations, entries, identities
from deskhand.tools.tables import calls
from tests.support.console import Console
from tests.support.loopback import Loopback
from tests.support.server import Server

SIZES, BATCH, ROUNDS = (1_000, 100_000), 1_000, 21
NAMES = ("Anna Berger", "Jonas Weber", "Mia Novak", "Omar Haddad", "Lena Fischer")
PAGES = [
    *(f"/inbox?view={view}" for view in ("waiting", "mine", "staff", "assistant", "closed", "all")),
    *(f"/inbox?q={query}" for query in ("warranty", "warr", "anna berger", "nowhere")),
    # One hit at both sizes: a fuller page takes longer to draw, whatever is stored.
    *(f"/inbox?q={query}" for query in ("SN-000500", "%23500")),
    f"/inbox/{UUID(int=500)}",
    "/calls",
    "/calls?outcome=failed",
    "/calls?tool=warranty",
]


def conversation_rows(n, account_id, assistant_id, staff_id, at):
    """Yield the rows of one conversation.

    Of 20 conversations 14 are closed, 4 are the assistant's, and 2 are staff's, 1 of them waiting.
    """
    own, lot, serial = {"id": n, "account_id": account_id}, n % 20, f"SN-{n:06}"
    yield contacts, own | {"name": NAMES[n % 5], "verified": False, "claimed_email": f"c{n}@x.test"}
    yield identities, {"id": n, "contact_id": n, "source": "api"}
    links = {"assistant_id": assistant_id, "contact_id": n, "identity_id": n, "origin": "api"}
    state = {
        "uuid": UUID(int=n),
        "display_id": n,
        "status": "open" if lot < 6 else "closed",
        "owner": "staff" if lot < 2 else "assistant",
        "assignee_id": staff_id if lot == 1 else None,
        "waiting_since": at if lot == 0 else None,
    }
    positions = {"last_seq": 4, "due_seq": 1, "answered_seq": 4, "updated_at": at}
    yield conversations, own | links | state | positions
    bodies = [
        Message("customer", f"Is {serial} still under warranty?"),
        ToolCall("call", "warranty", {"serial": serial}, ModelStep(1)),
        ToolResult("call", 2, "ok", "Covered until May."),
        Message("assistant", "Yes, the warranty runs until May.", step=ModelStep(3)),
    ]
    for seq, body in enumerate(bodies, 1):
        stored = {"kind": body.kind, "body": dump_body(body).decode()}
        yield entries, {"conversation_id": n, "seq": seq, "at": at, **stored}
    call = {"conversation_id": n, "call_seq": 2, "tool": "warranty", "at": at, "duration_ms": 80}
    call |= {"tool_id": 1, "sent": True}
    result = {"outcome": "failed" if n % 7 == 0 else "ok", "model_sees": "Covered until May."}
    yield calls, own | call | result | {"arguments": {"serial": serial}, "attempts": []}


def seed(conn, numbers, account_id, assistant_id, end):
    staff_id, tables = conn.scalar(sa.select(sa.func.max(staff.c.id))), {}
    for n in numbers:
        at = end - timedelta(minutes=5 * (max(SIZES) - n))
        for table, row in conversation_rows(n, account_id, assistant_id, staff_id, at):
            tables.setdefault(table, []).append(row)
    for table, rows in tables.items():
        conn.execute(table.insert(), rows)


def empty_console(stack):
    """Start a server. Return it, its console, and the ids of its account and its assistant."""
    folder = Path(stack.enter_context(TemporaryDirectory()))
    models = {"model": "unused", "model_url": stack.enter_context(Loopback()).url}
    server = stack.enter_context(Server(data_dir=folder, embedder="none", **models))
    console = stack.enter_context(Console(server))
    assistant = server.admin.create("/assistants", name="Ada", close_after_minutes=0)
    return server, console, (server.account_id, assistant["id"])


def filled_console(stack, size):
    server, console, owners = empty_console(stack)
    end = clock.now() + timedelta(minutes=5 * (max(SIZES) - size))
    for first in range(1, size, BATCH):
        server.run(server.app.db.write(seed, range(first, first + BATCH), *owners, end))
    server.run(index_queued_texts(server.app.db))
    return console


def milliseconds(console, path):
    began = perf_counter()
    console.text(path)
    return (perf_counter() - began) * 1000


def compare(fill, pages):
    largest = 0
    with ExitStack() as stack:
        consoles = [fill(stack, size) for size in SIZES]
        for path in pages:
            rounds = [[milliseconds(each, path) for each in consoles] for _ in range(ROUNDS)]
            few, many = map(median, zip(*rounds, strict=True))
            largest = max(largest, many / few)
            print(f"{path:45} {few:6.1f} ms {many:6.1f} ms  ratio {many / few:.2f}", flush=True)
    print(f"Largest ratio: {largest:.2f}")


if __name__ == "__main__":
    compare(filled_console, PAGES)
