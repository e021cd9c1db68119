import json

import pytest

from tests.support.process import run_deskhand
from tests.support.server import Client

pytestmark = [pytest.mark.slow, pytest.mark.sqlite]


def test_an_account_that_revoked_its_last_token_gets_back_in(server, admin, env):
    [last] = admin.items("/tokens")
    assert admin.delete(f"/tokens/{last['id']}").status_code == 204
    assert admin.get("/tokens").status_code == 401
    env["DESKHAND_MODEL"] = "openai:needs-a-key"
    done = run_deskhand("token", "--name", "Rescue", env=env)
    with Client(server.url, done.stdout.split()[-1]) as rescued:
        [token] = rescued.items("/tokens")
    assert (token["name"], token["role"]) == ("Rescue", "admin")


def test_a_token_has_the_chosen_role_and_account(server, env):
    account_id, other = server.add_account("other@example.org")
    args = ["token", "--name", "Shop", "--role", "backend", "--json"]
    assert "--account: There are several accounts." in run_deskhand(*args, env=env).stderr
    printed = json.loads(run_deskhand(*args, "--account", str(account_id), env=env).stdout)
    assert printed["account_id"] == account_id
    assert ("Shop", "backend") in [(each["name"], each["role"]) for each in other.items("/tokens")]
    with Client(server.url, printed["token"]) as shop:
        assert shop.get("/tokens").status_code == 403


@pytest.mark.parametrize(
    ("args", "cause"), [([], "deskhand init"), (["--role", "owner"], "--role: ")]
)
def test_a_mistake_gets_one_line_that_names_it(env, args, cause):
    done = run_deskhand("token", "--name", "Shop", *args, env=env)
    assert (done.returncode, done.stdout) == (1, "")
    [line] = done.stderr.splitlines()
    assert cause in line
