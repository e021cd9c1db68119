"""The audit log names each change of the set-up and the team, and no secret."""

import html

from tests.support.access import secret_in
from tests.support.console import Console
from tests.support.process import run_deskhand
from tests.support.server import PASSWORD


def log_of(admin, console, since):
    """The events after that id, oldest first, and the page in English and in German."""
    entries = [each for each in reversed(admin.items("/audit")) if each["id"] > since]
    pages = [
        html.unescape(console.get("/audit", headers={"Accept-Language": language}).text)
        for language in ("en", "de")
    ]
    events = [each["event"] for each in entries]
    assert [event for event in events if event in "".join(pages)] == []  # each has its sentence
    assert "hush" not in str(entries) + "".join(pages)
    return events, *pages


def test_the_set_up(admin, backend, console):
    since = admin.items("/audit")[0]["id"]
    bot = {"bot_token": "1:hush", "chat_id": "-7", "api_url": backend.url}
    own = {"model": "own", "model_url": backend.url, "model_key": "hush"}
    things = {
        "assistant": ("/assistants", {"name": "Ada", **own}, {"name": "Bo", "model_key": "hush2"}),
        "document": ("/knowledge", {"title": "Hours", "text": "Nine."}, {"text": "Ten."}),
        "channel": (
            "/channels",
            {"kind": "widget", "assistant_id": 1},
            {"enabled": False, "config": {"hmac_token": "hush"}},
        ),
        "webhook": ("/webhooks", {"url": backend.url + "/hush"}, {"url": backend.url + "?hush"}),
        "alert": (
            "/alerts",
            {"kind": "telegram", "config": bot},
            {"config": {"bot_token": "2:hush"}},
        ),
    }
    paths = []
    for path, fields, changes in things.values():
        paths.append(f"{path}/{admin.create(path, **fields)['id']}")
        for _ in range(2):
            admin.patch(paths[-1], json=changes).raise_for_status()
    admin.post("/assistants/1/versions/1/restore").raise_for_status()
    for path in reversed(paths):
        admin.delete(path).raise_for_status()

    events, english, german = log_of(admin, console, since)
    assert events == [
        *(f"{kind}.{verb}" for kind in things for verb in ("created", "updated")),
        "assistant.updated",
        *(f"{kind}.deleted" for kind in reversed(things)),
    ]
    for text in ("Name: Ada → Bo", "Key for the model", "HMAC token", "Switched on: yes → no"):
        assert text in english
    assert "test admin hat das Dokument „Hours“ geändert" in german
    assert "Aus Version 1 wiederhergestellt" in german


def test_the_team_and_its_tokens(server, admin, console):
    since = admin.items("/audit")[0]["id"]
    token = admin.create("/tokens", name="Shop", role="backend")
    console.submit(f"/tokens/{token['id']}/revoke").raise_for_status()
    console.submit("/team/invitations", {"email": "cy@example.com", "role": "admin"})
    console.submit("/team/invitations/1/withdraw").raise_for_status()
    invitation = {"email": "ben@example.com", "role": "operator"}
    link = secret_in(console.submit("/team/invitations", invitation))
    with Console(server, None) as ben:
        ben.submit(link, {"name": "Ben", "password": PASSWORD}).raise_for_status()
        ben.submit("/profile", {"name": "Benno"}).raise_for_status()
        passwords = {"current": PASSWORD, "password": "hush hush hush hush"}
        ben.submit("/profile/password", passwords).raise_for_status()
    assert run_deskhand("reset-password", "--email", "ben@example.com", env=server.env).stdout
    for _ in range(2):
        console.submit("/team/3/role", {"role": "admin"}).raise_for_status()
    console.submit("/team/3/remove").raise_for_status()

    events, english, german = log_of(admin, console, since)
    assert events == [
        *("token.created", "token.revoked"),
        *("invitation.created", "invitation.withdrawn", "invitation.created"),
        *("staff.joined", "staff.renamed", "staff.password_changed", "staff.reset_link_issued"),
        *("staff.role_changed", "staff.removed"),
    ]
    assert "Test admin changed the role of Benno (ben@example.com)" in english
    assert "Rolle: Operator → Admin" in german
    everything = admin.get("/audit").text
    assert [each for each in (token["token"], link.rpartition("/")[2]) if each in everything] == []
