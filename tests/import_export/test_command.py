import json
import os
import subprocess
import sys

import pytest

from tests.support.imports import bring, captain, forget_imports
from tests.support.process import run_deskhand

pytestmark = pytest.mark.slow


def test_the_command_reads_standard_input_and_a_key_from_the_environment(server, admin, backend):
    done = run_deskhand(
        *("import", "-", "--credentials-env", "SHOP_KEY"),
        input=f"curl {backend.url}/orders -H 'Authorization: Bearer <token>'",
        env=server.env | {"DESKHAND_ALLOW_HOSTS": backend.host, "SHOP_KEY": "k3y"},
    )
    assert "Imported: 1" in done.stdout
    assert "k3y" not in done.stdout
    (tool,) = admin.items("/tools")
    assert (tool["auth_config"], tool["enabled"]) == ({"token": "k3y"}, True)


def test_the_command_shows_an_update_and_keeps_a_key_that_an_admin_set(server, admin, backend):
    def run(key, description, *options):
        file = json.dumps(captain(backend, auth_config=None, description=description))
        env = server.env | {"DESKHAND_ALLOW_HOSTS": backend.host, "SHOP_KEY": key}
        arguments = ("import", "-", "--credentials-env", "SHOP_KEY", *options)
        shown = run_deskhand(*arguments, input=file, env=env).stdout
        return shown, admin.get("/tools/1").json()["auth_config"]["token"]

    run("first", "Old")
    shown, token = run("second", "New")
    assert ('description: "Old" -> "New"' in shown, token) == (True, "second")
    assert "auth_config: changed" in shown
    admin.patch("/tools/1", json={"auth_config": {"token": "mine"}})
    shown, token = run("second", "New")
    assert ("auth_config: kept" in shown, token) == (True, "mine")
    assert "Imported: 0. Skipped: 0. Not whole, since stored values were kept: 1." in shown
    assert run("second", "New", "--overwrite", "custom_")[1] == "second"


def test_a_script_goes_on_updating_the_tools_that_it_made_before_the_records(
    server, admin, backend
):
    def run(**fields):
        env = server.env | {"DESKHAND_ALLOW_HOSTS": backend.host}
        run_deskhand("import", "-", input=json.dumps(captain(backend, **fields)), env=env)

    run(response_template="First")
    run(response_template="Second")
    forget_imports(server)
    new = {"title": "New", "auth_config": {"token": "second"}, "endpoint_url": backend.url + "/v2"}

    run(**new)

    (tool,) = admin.items("/tools")
    assert tool == tool | new | {"response_template": None}


def test_in_a_terminal_an_update_is_shown_and_waits_for_a_yes(server, admin, backend, tmp_path):
    pty = pytest.importorskip("pty")
    bring(admin, captain(backend, description="Old"))
    (file := tmp_path / "tools.json").write_text(json.dumps(captain(backend, description="New")))
    command = [sys.executable, "-m", "deskhand", "import", str(file)]
    env = os.environ | server.env | {"DESKHAND_ALLOW_HOSTS": backend.host}
    for answer, description in ((b"n\n", "Old"), (b"y\n", "New")):
        keyboard, terminal = pty.openpty()
        os.write(keyboard, answer)
        subprocess.run(command, stdin=terminal, stdout=terminal, env=env, check=False, timeout=120)
        shown = os.read(keyboard, 65_536).decode()
        os.close(terminal)
        os.close(keyboard)
        assert shown.index('"Old" -> "New"') < shown.index("Update these tools?")
        assert admin.get("/tools/1").json()["description"] == description
