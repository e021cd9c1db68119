from deskhand.channels.tables import channels
from tests.support.widget import KEY, add_widget


def test_a_channel_is_changed_in_parts_and_deleted(admin):
    widget = add_widget(admin, hmac_token=None)
    path, token = f"/channels/{widget['id']}", widget["config"]["hmac_token"]
    typed = ["https://Shop.example:443/help", "bücher.example", "http://localhost:3000", "*.a.de"]

    assert len(token) >= 32
    assert admin.patch(path, json=widget).status_code == 200
    assert admin.patch(path, json={"config": {"allowed_origins": typed}}).json()["config"] == {
        "allowed_origins": [
            "https://shop.example",
            "https://xn--bcher-kva.example",
            "http://localhost:3000",
            "https://*.a.de",
        ],
        "hmac_token": token,
        "trust_claimed_details": False,
    }
    for change, field in [
        ({"config": {"allowed_origins": ["a.de; script-src *"]}}, "config.allowed_origins.0"),
        ({"config": {"colour": "red"}}, "config.colour"),
        ({"kind": "fax"}, "kind"),
        ({"assistant_id": 999}, "assistant_id"),
    ]:
        assert admin.patch(path, json=change).json()["field"] == field
    assert admin.delete(path).status_code == 204
    assert admin.items("/channels") == []


def test_only_the_accounts_admins_get_the_secret(server, admin):
    path = f"/channels/{add_widget(admin)['id']}"
    operator, (_, stranger) = server.client("operator"), server.add_account("a@other.example")
    stored = server.run(server.app.db.read(lambda conn: conn.execute(channels.select()).one()))

    assert KEY in admin.get(path).text
    assert KEY not in operator.get(path).text + operator.get("/channels").text + stored.config
    assert operator.patch(path, json={}).status_code == 403
    assert {stranger.get(path).status_code, stranger.delete(path).status_code} == {404}
