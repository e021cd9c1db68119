from tests.support.access import secret_in
from tests.support.console import MARKUP, Console
from tests.support.server import Client


def test_a_token_is_shown_once_and_works_until_it_is_revoked(server, console):
    answer = console.submit("/tokens", {"name": MARKUP, "role": "admin"})
    token, listing = secret_in(answer), console.text("/tokens")
    assert token not in listing
    assert "&lt;img" in listing
    assert "<img src=x" not in listing + answer.json()["secret"]

    with Client(server.url, token) as program:
        console.submit(f"/tokens/{program.items('/tokens')[-1]['id']}/revoke")
        assert program.get("/tokens").status_code == 401


def test_tokens_are_for_the_accounts_own_admins(server):
    with Console(server, "operator") as operator:
        assert operator.get("/tokens").status_code == 403
        assert operator.submit("/tokens", {"name": "x", "role": "admin"}).status_code == 403
    with Console(server, account_id=server.add_account("boss@other.example")[0]) as other:
        assert other.submit("/tokens/1/revoke").status_code == 404
