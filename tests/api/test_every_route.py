"""What holds for each route of the API, also for one that is added later."""

import os
import re
import socket
import subprocess
import sys

import httpx2
import pytest

from tests.support.knowledge import add
from tests.support.loopback import json_answer
from tests.support.scripted import call, calls, says
from tests.support.shop import booking_tool

# Any other route is for admins alone.
_OPEN_TO = {
    "operator": r"GET /(assistants|tools|knowledge|channels|conversations|calls|approvals|actions"
    r"|staff|contacts|gaps|statistics)(?!.*/(export|draft)).*|PATCH /conversations/\{id\}"
    r"|POST /(conversations/\{id\}/(messages|notes|suggestion)|approvals/\{id\}|actions/\{id\})",
    "backend": r"GET /(conversations|approvals).*"
    r"|POST /(conversations|conversations/\{id\}/(messages|updates|rating)|approvals/\{id\})",
}
_BODIES = {
    "approvals": {"decision": "approve"},
    "actions": {"resolution": "done"},
    "mcp": {"digest": "0" * 64},
}


@pytest.fixture
def ids(admin, backend, model):
    """One object of each kind."""
    backend.answer = json_answer({}, 504)
    tool = booking_tool(admin, backend, approval="none")
    booking_tool(admin, backend, slug="refund", approval="staff")
    model.will(calls(call("book", {"guests": 2}), call("refund", {"guests": 2})))
    chat = admin.chat()
    chat.say("Both")
    model.will(says("I do not know."))
    admin.chat(None, chat.created["assistant_id"]).say("Do you have a vegan menu?")
    add(admin, title="Parking", text="Parking is free.")
    admin.create("/channels", kind="widget", assistant_id=chat.created["assistant_id"], config={})
    admin.create("/webhooks", url=backend.url, events=["handoff"])
    telegram = {"bot_token": "1:a", "chat_id": "-1", "api_url": backend.url}
    admin.create("/alerts", kind="telegram", config=telegram, events=["handoff"])
    return lambda kind: tool["id"] if kind == "mcp" else admin.items(f"/{kind}")[0]["id"]


def routes(server):
    paths = httpx2.get(f"{server.url}/openapi.json").json()["paths"]
    return [
        (method.upper(), path.removeprefix("/api/v1"))
        for path, methods in paths.items()
        for method in methods
        if path.startswith("/api/v1")
    ]


def test_each_refuses_a_stranger_a_lower_role_and_another_account(server, ids):
    callers = {role: server.client(role) for role in (None, "operator", "backend")}
    other = server.add_account("boss@other.example")[1]
    every, wrong = routes(server), []
    for method, path in every:
        kind = path.split("/")[1]
        url = re.sub(r"\{\w+\}", "1", path.replace("{id}", str(ids(kind))) if "{" in path else path)
        body = (
            {"text": "x"}
            if path.endswith(("/messages", "/notes", "/updates", "/answer"))
            else _BODIES.get(kind, {})
        )
        expected = {callers[None]: 401} | ({other: 404} if "{" in path else {})
        for role, allowed in _OPEN_TO.items():
            if not re.fullmatch(allowed, f"{method} {path}"):
                expected[callers[role]] = 403
        for client, status in expected.items():
            if (got := client.request(method, url, json=body).status_code) != status:
                wrong.append((method, path, status, got))
        is_list = method == "GET" and path == f"/{kind}" and kind != "statistics"
        if is_list and kind not in ("staff", "tokens", "audit"):
            assert other.items(path) == [], path

    assert len(every) > 70
    assert wrong == []


@pytest.mark.full
def test_schemathesis_finds_no_server_error(server, admin, model, ids, tmp_path, monkeypatch):
    """Generated addresses must lead nowhere, so every name but loopback fails to resolve."""
    model.always(says("Hello."))
    real = socket.getaddrinfo

    def only_loopback(host, *rest, **named):
        if host != "127.0.0.1":
            raise socket.gaierror(socket.EAI_NONAME, "No such host")
        return real(host, *rest, **named)

    monkeypatch.setattr(socket, "getaddrinfo", only_loopback)
    examples = os.environ.get("DESKHAND_TEST_EXAMPLES", "5")
    command = [sys.executable, "-m", "schemathesis.cli", "run", f"{server.url}/openapi.json"]
    command += ["--checks", "not_a_server_error", "--phases", "fuzzing", "--seed", "1"]
    command += ["--max-examples", examples, "--header", f"Authorization: Bearer {admin.token}"]
    # A stream never ends, and revoking our own token would leave nothing but 401.
    command += ["--exclude-operation-id-regex", "stream_events|revoke_token"]
    command += ["--suppress-health-check", "all"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, encoding="utf-8")

    assert done.returncode == 0, done.stdout[-6000:] + done.stderr
    assert int(re.search(r"(\d+) generated", done.stdout)[1]) > 200


def test_moving_a_module_renames_no_schema(server):
    """Two models of one name get their module's path in front of it."""
    schemas = httpx2.get(f"{server.url}/openapi.json").json()["components"]["schemas"]
    assert {name for name in schemas if "__" in name and name.startswith("deskhand")} == {
        "deskhand__api__approvals__Approval",
        "deskhand__api__entries__Approval",
    }
