from datetime import timedelta

import pytest

from deskhand.accounts.links import delete_expired_links, issue_demo_link
from deskhand.accounts.logins import LIFETIME, delete_expired_logins
from deskhand.accounts.tables import links, logins
from deskhand.base.rate_limits import throttles
from deskhand.console.shell.context import COOKIE
from tests.support.access import backdate, is_signed_in, sign_in
from tests.support.console import Console


@pytest.fixture
def guest(server):
    with Console(server, None) as client:
        yield client


def test_signing_in_leads_to_the_wanted_page_and_signing_out_ends_the_login(guest):
    form = guest.get("/team?cursor=1", follow_redirects=True)
    assert 'name="next" value="/console/team?cursor=1"' in form.text

    answer = sign_in(guest, " Admin@Example.com ", next="/console/team?cursor=1")
    assert answer.json()["location"] == "/console/team?cursor=1"
    assert "httponly" in answer.headers["set-cookie"].lower()
    assert is_signed_in(guest)

    cookie = guest.cookies[COOKIE]
    guest.submit("/sign-out")
    guest.cookies[COOKIE] = cookie
    assert not is_signed_in(guest)


def test_next_never_leaves_the_console(console):
    for wanted in ("//a.example", "https://a.example/console/", "/console/../x", "/console/\\a"):
        assert console.get("/sign-in", params={"next": wanted}).headers["location"] == "/console/"


def test_a_wrong_password_and_an_unknown_person_get_the_same_answer(guest):
    wrong, unknown = sign_in(guest, password="wrong"), sign_in(guest, "nobody@example.com")

    assert wrong.status_code == unknown.status_code == 401
    assert wrong.json() == unknown.json()
    assert not is_signed_in(guest)


def test_guessing_is_stopped_for_a_while_without_locking_the_owner_out(server, guest):
    guest.headers["X-Forwarded-For"] = "203.0.113.9"
    statuses = [sign_in(guest, password="wrong").status_code for _ in range(55)]
    assert statuses == [401] * 10 + [429] * 45
    assert sign_in(guest).status_code == 429

    with Console(server, None) as owner:
        assert sign_in(owner).status_code == 200
    backdate(server, throttles.c.until, timedelta(seconds=1))
    assert sign_in(guest).status_code == 200


def test_guessing_from_many_addresses_is_stopped_too(guest):
    statuses = []
    for number in range(51):
        guest.headers["X-Forwarded-For"] = f"203.0.113.{number}"
        statuses.append(sign_in(guest, password="wrong").status_code)
    assert statuses == [401] * 50 + [429]


def test_home_is_the_overview_until_there_is_a_conversation(console, admin):
    assert console.get("/").headers["location"] == "/console/overview"
    admin.chat()
    assert console.get("/").headers["location"] == "/console/inbox"


def test_the_demos_link_signs_in_every_time_and_serves_no_other_purpose(server, guest):
    link = server.url + server.run(server.app.db.write(issue_demo_link, 1))
    for _ in range(2):
        guest.cookies.clear()
        guest.get(link)
        assert is_signed_in(guest)
    assert guest.get(link.replace("/demo/", "/reset-password/")).status_code == 404


def test_only_what_has_expired_is_swept(server, console):
    def sweep(conn):
        delete_expired_links(conn)
        delete_expired_logins(conn)
        return [len(conn.execute(table.select()).all()) for table in (links, logins)]

    server.run(server.app.db.write(issue_demo_link, 1))
    assert server.run(server.app.db.write(sweep)) == [1, 1]
    backdate(server, links.c.expires_at, timedelta(seconds=1))
    backdate(server, logins.c.created_at, LIFETIME)
    assert not is_signed_in(console)
    assert server.run(server.app.db.write(sweep)) == [0, 0]
