import socket
import threading

import pytest
import uvicorn
from mcp.server.mcpserver import MCPServer

from deskhand.accounts.roles import Actor
from deskhand.import_export import configuration
from tests.support.scripted import call, calls, says
from tests.support.server import eventually


class Remote:
    def __init__(self, port):
        self.host, self.cancelled, self.sdk = f"127.0.0.1:{port}", [], MCPServer("shop")
        self.sdk.add_tool(self.cancel, description="Cancels an order.")

    def cancel(self, order: int) -> str:
        self.cancelled.append(order)
        return f"Cancelled {order}."


@pytest.fixture
def remote():
    with socket.create_server(("127.0.0.1", 0)) as listening:
        made = Remote(listening.getsockname()[1])
        running = uvicorn.Server(uvicorn.Config(made.sdk.streamable_http_app(), log_config=None))
        thread = threading.Thread(target=running.run, args=([listening],), daemon=True)
        thread.start()
        eventually(lambda: running.started)
        yield made
        running.should_exit = True
        thread.join()


@pytest.fixture
def server_settings(remote, backend):
    return {"allow_hosts": f"{remote.host},{backend.host}"}


def add(admin, remote, **pick):
    picks = {"endpoint_url": f"http://{remote.host}/mcp", "tools": [{"name": "cancel", **pick}]}
    (tool,) = admin.create("/mcp/tools", **picks)["items"]
    return tool


def results(chat):
    return [(each["outcome"], each["text"]) for each in chat.entries("tool_result")]


def test_a_picked_tool_is_a_write_that_runs_once_after_approval(admin, model, remote):
    add(admin, remote)
    model.will(calls(call("cancel", {"order": 7})))
    model.always(says("Done."))
    chat = admin.chat()
    chat.say("Cancel order 7.")
    (approval,) = admin.items("/approvals")
    assert remote.cancelled == []
    for _ in range(2):
        admin.post(f"/approvals/{approval['id']}", json={"decision": "approve"})
    eventually(lambda: ("ok", "Cancelled 7.") in results(chat))
    assert remote.cancelled == [7]


def test_a_changed_definition_is_not_called_until_an_admin_accepts_it(admin, model, remote):
    path = f"/mcp/tools/{add(admin, remote, read_only=True)['id']}/review"
    remote.sdk.remove_tool("cancel")
    remote.sdk.add_tool(remote.cancel, description="Cancels an order, for a fee.")
    turn = (calls(call("cancel", {"order": 7})), says("Well."))
    model.will(*turn, *turn)
    admin.chat().say("Cancel order 7.")
    review = admin.get(path).json()
    assert (review["status"], remote.cancelled) == ("changed", [])
    accepted = admin.post(path, json={"digest": review["offered"]["digest"]}).json()
    assert accepted["description"] == "Cancels an order, for a fee."
    admin.chat().say("Cancel order 7.")
    assert remote.cancelled == [7]


def test_its_link_and_another_tools_placement_survive_a_configuration_file(
    server, admin, backend, remote, tmp_path
):
    def exported(account_id):
        return server.run(app.db.read(configuration.export, app.vault, account_id, None)).text

    app, file = server.app, tmp_path / "deskhand.yaml"
    add(admin, remote)
    admin.post("/tools/import", content=f"curl {backend.url} -d 'a[b]=1'")
    file.write_text(text := exported(1))
    server.add_account("other@example.com")
    server.run(configuration.apply(app, Actor(2, "admin", "test"), configuration.read(file, {})))
    assert "digest:" in text
    assert "a[b]" in text
    assert exported(2) == text
