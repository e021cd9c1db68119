import pytest

from tests.support.access import is_signed_in, sign_in
from tests.support.console import Console
from tests.support.process import run_deskhand

pytestmark = [pytest.mark.slow, pytest.mark.sqlite]

NEW = "a brand new password"


def reset(env, email="Admin@example.com"):
    return run_deskhand("reset-password", "--email", email, env=env)


def test_the_printed_link_sets_a_password_once_and_ends_earlier_logins(server, env):
    link = reset(env | {"DESKHAND_PUBLIC_URL": server.url}).stdout.strip()
    with Console(server, None) as earlier, Console(server, None) as owner:
        assert sign_in(earlier).status_code == 200
        assert "admin@example.com" in owner.text(link)

        owner.submit(link, {"password": NEW})
        assert is_signed_in(owner)
        assert not is_signed_in(earlier)
        assert earlier.submit(link, {"password": "yet another one"}).status_code == 404
        assert sign_in(earlier, password=NEW).status_code == 200


def test_the_password_can_come_from_the_environment(server, env):
    assert reset(env | {"DESKHAND_ADMIN_PASSWORD": NEW}).returncode == 0
    with Console(server, None) as owner:
        assert sign_in(owner, password=NEW).status_code == 200


def test_an_unknown_person_is_named(env):
    done = reset(env, "nobody@example.com")
    assert done.returncode == 1
    assert "Nobody signs in as nobody@example.com" in done.stderr
