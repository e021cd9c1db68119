from deskhand.channels.registry import KINDS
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


def test_each_kind_has_a_page_with_all_its_settings(console, admin):
    admin.create("/assistants", name="Ada")
    for kind in KINDS.values():
        page = console.text(f"/channels/new/{kind.name}")
        assert all(f'name="config.{name}"' in page for name in kind.config.model_fields)
        assert page.count("<li>") >= len(kind.steps)
