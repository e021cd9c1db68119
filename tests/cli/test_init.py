import json

import pytest

from tests.support.process import run_deskhand
from tests.support.server import PASSWORD, Client

pytestmark = pytest.mark.slow


@pytest.mark.sqlite
def test_init_works_beside_a_server_and_without_a_provider_key(server):
    env = {
        "DESKHAND_DATA_DIR": server.settings.data_dir,
        "DESKHAND_MODEL": "openai:needs-a-key",
        "DESKHAND_ADMIN_PASSWORD": PASSWORD,
    }
    done = run_deskhand("init", "--email", "new@example.com", "--json", env=env)
    printed = json.loads(done.stdout)
    assert printed.keys() == {"account_id", "token"}
    assert printed["account_id"] == server.account_id + 1
    with Client(server.url, printed["token"]) as admin:
        assert [token["role"] for token in admin.items("/tokens")] == ["admin"]


def test_init_makes_a_new_installation_and_says_what_comes_next(env):
    env["DESKHAND_ADMIN_PASSWORD"] = PASSWORD
    done = run_deskhand("init", "--email", "a@example.com", "--account", "[red]Café", env=env)
    assert "Added account 1, [red]Café" in done.stdout
    assert "deskhand serve" in done.stdout
    assert PASSWORD not in done.stdout + done.stderr
