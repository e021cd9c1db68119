import pytest

from deskhand.base import clock
from deskhand.channels.widget.visitors import delete_expired_visitors, visitors
from tests.support.scripted import call, calls, says
from tests.support.shop import order_tool
from tests.support.widget import Visitor, add_widget, expire_visits, hashed, signed

CLAIMS = {"email": "claimed@example.com", "phone_number": "+4930111"}
PROOFS = {"email": "anna@example.com", "phone_number": "+4930222"}
HEADERS = (
    "X-Chatwoot-Contact-Inbox-Verified",
    "X-Deskhand-Contact-Identifier",
    "X-Chatwoot-Contact-Email",
    "X-Chatwoot-Contact-Phone",
)


@pytest.fixture
def told(admin, backend, model):
    """What the backend is told about a visitor."""
    order_tool(admin, backend)

    def ask(visitor):
        model.will(calls(call("order_status", {"id": "1"})), says("Soon."))
        assert visitor.say("Where is order 1?")["text"] == "Soon."
        return tuple(backend.requests[-1].headers.get(name) for name in HEADERS)

    return ask


def test_beside_verified_a_backend_gets_only_what_was_proven(server, admin, told):
    widget = add_widget(admin)
    for user, expected in [
        ({}, ("false", None, None, None)),
        ({"identifier": "1", **CLAIMS}, ("false", None, *CLAIMS.values())),
        (hashed(2, avatar_url="x", **CLAIMS), ("true", "2", None, None)),
        (hashed("a@b.de", email="A@b.de"), ("true", "a@b.de", "a@b.de", None)),
        (hashed("+4930", phone_number="+4930"), ("true", "+4930", None, "+4930")),
        (hashed("4930", phone_number="4930"), ("true", "4930", None, None)),
        (signed(sub=3, **PROOFS) | CLAIMS, ("true", "3", *PROOFS.values())),
        (signed(sub="4") | CLAIMS, ("true", "4", None, None)),
        (hashed("3", **CLAIMS), ("true", "3", *PROOFS.values())),
    ]:
        assert told(Visitor(server, widget, **user)) == expected


def test_trusted_claims_fill_only_gaps_and_go_with_the_switch(server, admin, told):
    widget = add_widget(admin, trust_claimed_details=True)
    elsewhere = admin.chat({"identifier": "7", "email": "anna@example.com", "verified": True})
    anna = Visitor(server, widget, **hashed("7", **CLAIMS))
    assert told(anna) == ("true", "7", "anna@example.com", "+4930111")
    assert elsewhere.state()["contact"]["phone"] is None

    admin.patch(f"/channels/{widget['id']}", json={"config": {"trust_claimed_details": False}})

    assert told(anna) == ("true", "7", "anna@example.com", None)


def test_only_a_signed_jwt_sets_attributes(server, admin, model):
    widget = add_widget(admin)
    model.always(says("Hello."))
    for user, expected in [
        (signed(sub="1", attributes={"tier": "gold", "old": None}), {"tier": "gold"}),
        (hashed("1", attributes={"tier": "boss"}), {"tier": "gold"}),
        (signed(sub="1", attributes={}), {}),
    ]:
        Visitor(server, widget, **user).say("Hi")

        assert admin.items("/conversations")[0]["contact"]["attributes"] == expected


def test_a_proof_that_does_not_hold_is_refused(server, admin):
    visitor = Visitor(server, add_widget(admin))
    for user in [
        hashed("1") | {"identifier": "2"},
        {"identifier": "1", "identifier_hash": "ä"},
        hashed(" 1"),
        hashed(""),
        signed(sub="1", lasts=-5),
        signed(sub="1", lasts=None),
        signed(email="anna@example.com"),
        signed("another key, which is just as long as ours", sub="1"),
        signed(sub="1") | {"identifier": "2"},
    ]:
        assert visitor.set_user(**user).status_code == 401, user


def test_only_proof_opens_a_persons_past(server, admin, model):
    widget = add_widget(admin)
    model.always(says("Hello."))
    browser = Visitor(server, widget, **hashed("anna"))
    browser.say("My secret")
    annas_token = browser.token

    with Visitor(server, widget, **signed(sub="anna")).events() as events:
        assert next(data for name, data in events if name == "message")["text"] == "My secret"
    assert Visitor(server, widget, identifier="anna").sees_nothing
    browser.set_user(**hashed("ben"))
    assert browser.sees_nothing
    old = {"Authorization": f"Bearer {annas_token}"}
    assert browser.http.get("events", headers=old).status_code == 401


def test_a_token_from_before_signing_in_does_not_become_the_persons(server, admin):
    browser = Visitor(server, add_widget(admin), identifier="anna")
    before = browser.token
    browser.set_user(**hashed("anna"))
    assert browser.token != before


def test_access_ends_with_signing_out_also_on_an_open_stream(server, admin, model):
    model.will(says("Hello."))
    anna = Visitor(server, add_widget(admin), **hashed("anna"))
    with anna.events(anna.say("Hi")["seq"]) as events:
        next(events)
        anna.http.post("sign-out", content=anna.token)
        path = f"/conversations/{admin.items('/conversations')[0]['id']}/messages"
        admin.post(path, json={"text": "Private", "author": "staff"})
        assert list(events) == []
    assert anna.send("Still there?").status_code == 401


def test_a_visit_ends_with_its_jwt(server, admin):
    user = signed(sub="anna", lasts=60)
    anna = Visitor(server, add_widget(admin), **user)
    row = server.run(server.app.db.read(lambda conn: conn.execute(visitors.select()).one()))
    assert 0 < (row.expires_at - clock.now()).total_seconds() <= 60
    assert anna.token not in str(row)

    expire_visits(server)

    assert anna.send("Hi").status_code == 401


@pytest.mark.parametrize(("minutes", "expired"), [(1, True), (59, True), (61, False)])
def test_a_visit_is_known_to_have_expired_for_an_hour(server, admin, minutes, expired):
    anna = Visitor(server, add_widget(admin), **signed(sub="anna"))
    expire_visits(server, minutes_ago=minutes)

    server.run(server.app.db.write(delete_expired_visitors))

    refusal = anna.send("Hi")
    assert (refusal.status_code, refusal.json()["code"] == "expired") == (401, expired)


def test_a_new_hmac_token_ends_what_the_old_one_proved(server, admin):
    widget = add_widget(admin)
    anna = Visitor(server, widget, **hashed("anna"))
    admin.patch(f"/channels/{widget['id']}", json={"config": {"hmac_token": None}})
    assert anna.send("Hi").status_code == 401
