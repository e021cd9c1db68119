from deskhand.channels.kinds import KINDS
from deskhand.console.shell.translation import catalog
from tests.support.console import MARKUP, Console
from tests.support.widget import KEY, add_widget


def test_an_admin_adds_and_edits_a_widget_and_its_secret_is_kept(console, admin):
    assert "No channels yet" in console.text("/channels")
    assert "needs an assistant" in console.text("/channels/new/widget")
    form = {"name": MARKUP, "assistant_id": admin.create("/assistants", name=MARKUP)["id"]}
    page = console.submit("/channels/new/widget", form).json()["location"].removeprefix("/console")
    token = admin.items("/channels")[0]["config"]["hmac_token"]

    console.submit(
        page, form | {"config.allowed_origins": "a.de,\r\nb.de", "config.hmac_token": ""}
    )
    console.submit(f"{page}/enabled")

    (channel,) = admin.items("/channels")
    assert channel["config"]["allowed_origins"] == ["https://a.de", "https://b.de"]
    assert not channel["enabled"]
    assert token in console.text(page)
    assert "<img src=x" not in console.text(page) + console.text("/channels")


def test_an_operator_reads_without_the_secret(server, admin):
    page = f"/channels/{add_widget(admin)['id']}"
    with Console(server, "operator") as operator:
        assert "widget.js" in operator.text(page)
        assert KEY not in operator.text(page)
        assert operator.submit(f"{page}/delete").status_code == 403


def test_what_each_kind_says_of_itself_has_its_german():
    for kind in KINDS.values():
        described = [kind, *kind.config.model_fields.values()]
        texts = {text for each in described for text in (each.title, each.description) if text}
        assert texts <= set(catalog("de"))
