"""Data as the first schema held it, written without today's code, opens whole."""

import json
from contextlib import ExitStack
from uuid import UUID

import pytest
import sqlalchemy as sa

from deskhand.base.installation import DATABASE_FILE
from deskhand.base.migrations.upgrade import upgrade
from deskhand.base.secrets import Vault, digest
from tests.support.console import Console
from tests.support.postgres import SECRET_KEY, new_database
from tests.support.scripted import call, calls, says
from tests.support.server import Chat, Client, Server
from tests.support.shop import text_of

CHAT = UUID("7b0c1f4e-52a1-4c53-9d2e-0a4f6c1d8e90")
AT = "2026-01-02 03:04:05.000000"
ENTRIES = [
    {"kind": "message", "author": "customer", "text": "Käsespätzle for 2"},
    {
        "kind": "tool_call",
        "call_id": "c",
        "tool": "book",
        "arguments": {"n": 2},
        "step": {"saw": 1},
    },
    {"kind": "tool_result", "call_id": "c", "call_seq": 2, "outcome": "ok", "text": "B-7"},
    {"kind": "message", "author": "assistant", "text": "Booked.", "step": {"saw": 3}},
]


def first_rows(url):
    vault, ours, made = Vault(SECRET_KEY), {"account_id": 1}, {"created_at": AT}
    kept, chat = ours | made | {"updated_at": AT}, {"conversation_id": 1}
    tool = {"title": "Book", "description": "Books.", "http_method": "POST", "endpoint_url": url}
    tool["param_schema"] = [{"name": "n", "type": "number", "description": "Guests"}]
    tool["bound"] = {"file": "vars.txt"}  # a constant then, which now reads like a variable
    secrets = vault.seal({"auth_config": {}, "secret": "hush", "headers": {}})
    write = ours | chat | {"call_seq": 2, "tool": "book", "outcome": "ok", "arguments": {"n": 2}}
    people = {"assistant_id": 1, "contact_id": 1, "identity_id": 1, "display_id": 1}
    places = {"last_seq": 4, "due_seq": 1, "answered_seq": 3, "history_from": 1}
    state = {"uuid": CHAT.hex, "origin": "api", "owner": "assistant", "status": "open"}
    tokens = {"model": "m", "input_tokens": 5, "output_tokens": 6, "cached_tokens": 0}
    return [
        ("key_check", {"id": 1, "sealed": vault.seal("deskhand")}),
        ("accounts", made | {"name": "Shop"}),
        ("staff", ours | made | {"email": "a@example.com", "name": "A", "role": "admin"}),
        ("tokens", ours | made | {"name": "t", "role": "admin", "digest": digest("dh_old")}),
        ("assistants", kept | {"definition": {"name": "Ada"}}),
        (
            "tools",
            kept
            | {"slug": "book", "enabled": True, "definition": tool, "revision": 1}
            | {"credentials": secrets},
        ),
        ("contacts", ours | made | {"verified": True, "proven_identifier": "u-1"}),
        ("identities", {"contact_id": 1, "source": "api"}),
        ("conversations", kept | people | places | state),
        ("display_ids", ours | {"last": 1}),
        *(
            ("entries", chat | {"seq": seq, "at": AT, "kind": body["kind"], "body": body})
            for seq, body in enumerate(ENTRIES, 1)
        ),
        ("actions", write | made | {"fingerprint": "f", "idempotency_key": "k"}),
        ("calls", write | {"duration_ms": 1, "at": AT, "model_sees": '"B-7"', "attempts": []}),
        ("usage", ours | chat | tokens | {"assistant_id": 1, "at": AT}),
    ]


@pytest.mark.parametrize("kind", ["sqlite", pytest.param("postgres", marks=pytest.mark.full)])
def test_the_first_schema_opens_whole_after_all_migrations(tmp_path, model, backend, kind):
    with ExitStack() as stack:
        database = stack.enter_context(new_database()) if kind == "postgres" else {}
        url = database.get("database_url", f"sqlite:///{tmp_path / DATABASE_FILE}")
        engine = sa.create_engine(url.replace("postgresql:", "postgresql+psycopg:"))
        upgrade(engine, "0001")
        with engine.begin() as conn:
            for table, row in first_rows(backend.url):
                values = {
                    k: json.dumps(v) if isinstance(v, dict | list) else v for k, v in row.items()
                }
                places = ", ".join(f":{name}" for name in row)
                conn.execute(
                    sa.text(f"INSERT INTO {table} ({', '.join(row)}) VALUES ({places})"), values
                )
        engine.dispose()
        own = {"model": "scripted", "model_url": model.url, "allow_hosts": backend.host}
        server = Server(
            data_dir=tmp_path, embedder="none", **own | {"secret_key": SECRET_KEY} | database
        )
        server.start()
        stack.callback(server.stop)
        admin = stack.enter_context(Client(server.url, "dh_old"))
        chat = Chat(admin, {"id": CHAT})

        assert [entry["kind"] for entry in chat.entries()] == [body["kind"] for body in ENTRIES]
        assert chat.state()["contact"]["identifier"] == "u-1"
        assert chat.state()["usage"]["output_tokens"] == 6
        assert [len(admin.items(path)) for path in ("/staff", "/calls", "/actions")] == [1, 1, 1]
        model.will(calls(call("book", {"n": 3})), says("Booked again."))
        assert chat.say("And for 3")[-1]["text"] == "Booked again."
        assert "B-7" in text_of(model.requests[0], "tool")
        assert backend.requests[0].headers["Authorization"] == "Basic hush"
        assert backend.requests[0].json["file"] == "vars.txt"
        server.account_id = 1
        assert str(CHAT) in stack.enter_context(Console(server)).text("/inbox", q="kasespatzle")
