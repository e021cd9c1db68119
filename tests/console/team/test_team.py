from datetime import timedelta

import pytest

from deskhand.accounts.tables import links
from tests.support.access import backdate, is_signed_in, secret_in, sign_in
from tests.support.console import MARKUP, Console
from tests.support.server import PASSWORD

FIRST_ADMIN, OWN = 1, 2  # staff ids
BEN = {"name": MARKUP, "password": PASSWORD}


@pytest.fixture
def guest(server):
    with Console(server, None) as client:
        yield client


def invite(console, email="ben@example.com", role="operator"):
    return secret_in(console.submit("/team/invitations", {"email": email, "role": role}))


def test_an_invitation_survives_a_preview_and_admits_one_person_in_its_role(console, guest):
    link = invite(console)
    assert link.rpartition("/")[2] not in console.text("/team")
    assert "ben@example.com" in guest.text(link)

    assert guest.submit(link, BEN | {"role": "admin"}).status_code == 200
    assert guest.submit(link, BEN).status_code == 404
    assert is_signed_in(guest)
    assert guest.get("/team").status_code == 403
    assert guest.submit("/team/3/role", {"role": "admin"}).status_code == 403
    assert guest.submit("/team/invitations", {"email": "a@b", "role": "admin"}).status_code == 403
    assert "&lt;img" in console.text("/team")
    again = console.submit("/team/invitations", {"email": "BEN@example.com", "role": "admin"})
    assert (again.status_code, again.json()["field"]) == (409, "email")


def test_a_replaced_withdrawn_or_expired_invitation_is_void(server, console, guest):
    replaced, withdrawn, last = invite(console), invite(console), invite(console, "c@example.com")
    console.submit("/team/invitations/2/withdraw")
    assert [guest.get(link).status_code for link in (replaced, withdrawn, last)] == [404, 404, 200]
    backdate(server, links.c.expires_at, timedelta(seconds=1))
    assert guest.submit(last, BEN).status_code == 404


@pytest.mark.parametrize("action", ["role", "remove"])
def test_a_former_admin_cannot_return_by_an_invitation_of_their_own(console, guest, action):
    link = invite(console, role="admin")
    assert console.submit(f"/team/{OWN}/{action}", {"role": "operator"}).status_code == 200
    assert guest.submit(link, BEN).status_code == 404


def test_removal_signs_out_and_the_last_admin_stays(console, guest):
    assert sign_in(guest).status_code == 200
    assert console.submit(f"/team/{FIRST_ADMIN}/remove").status_code == 200
    assert not is_signed_in(guest)
    assert sign_in(guest).status_code == 401

    assert console.submit(f"/team/{OWN}/remove").status_code == 409
    assert console.submit(f"/team/{OWN}/role", {"role": "operator"}).status_code == 409


def test_another_account_can_touch_neither_staff_nor_invitations(server, console, guest):
    invite(console)
    with Console(server, account_id=server.add_account("boss@other.example")[0]) as other:
        assert "ben@" not in other.text("/team")
        for path in ("1/role", "1/remove", "invitations/1/withdraw"):
            assert other.submit(f"/team/{path}", {"role": "operator"}).status_code == 404
        assert guest.submit(invite(other, "admin@example.com"), BEN).status_code == 409
