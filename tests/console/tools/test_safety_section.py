import pytest

from deskhand.tools.tables import tools
from tests.support.console import MARKUP, save
from tests.support.loopback import Loopback, json_answer

SAFE = {
    "approval": "staff",
    "approval_minutes": 5,
    "requires_verified": True,
    "bound": {"email": "contact.email", "shop": 7},
    "grounded": ["id"],
    "receipt_template": "Done for {{ arguments.email }}",
    "max_calls": 3,
}
WRITE = {"http_method": "POST", "param_schema": [{"name": "id"}, {"name": "email"}], **SAFE}


def test_saving_keeps_the_rules_and_a_rename_keeps_the_binding(admin, console, make, form):
    make(**WRITE)
    console.submit("/tools/1", form())
    assert SAFE.items() <= admin.get("/tools/1").json().items()

    console.submit(
        "/tools/1", form() | {"row:email.name": "mail", "constant.name:shop": "contact.id"}
    )
    bound = admin.get("/tools/1").json()["bound"]
    assert bound == {"mail": "contact.email", "shop": {"constant": "contact.id"}}


def test_a_test_takes_samples_for_bound_values_and_shows_the_receipt(console, backend, make, form):
    make(**WRITE)
    fields = form() | {"sample.id": "A1", "confirmed": ""}
    assert console.submit("/tools/test", fields).json()["field"] == "sample.email"

    page = console.submit("/tools/test", fields | {"sample.email": "a@example.com"}).text
    assert "Done for a@example.com" in page
    assert {"email": "a@example.com", "shop": 7}.items() <= backend.requests[0].json.items()


def test_the_token_url_is_judged_and_a_refusal_is_explained(admin, backend, make):
    config = {"token_url": backend.url, "client_id": "a", "client_secret": "hush-secret"}
    make(auth_type="oauth2", auth_config=config)
    backend.answer = json_answer({"error": "invalid_client"}, 401)
    assert "client secret" in admin.post("/tools/test", json={"tool_id": 1}).json()["hint"]

    with Loopback() as other:
        config["token_url"] = f"ftp://{other.host}"
        refused = admin.patch("/tools/1", json={"auth_config": config})
    assert (refused.status_code, refused.json()["field"]) == (422, "auth_config.token_url")


def test_a_failing_tool_and_an_idle_receipt_are_flagged(server, admin, console, make):
    assert "never sent" in make(receipt_template="Done")["warnings"][0]
    server.run(server.app.db.write(lambda conn: conn.execute(tools.update().values(failures=5))))
    assert admin.get("/tools/1").json()["failing"] is True
    assert "Keeps failing" in console.text("/tools")


def test_the_audit_log_tells_each_change_without_credentials(admin, console, make, form):
    make(title="<b>Orders</b>", secret="hush-one")
    console.submit("/tools/1", form() | {"approval": "customer", "secret": "hush-two"})
    admin.delete("/tools/1")

    log, page = admin.get("/audit"), console.text("/audit")
    deleted, updated, created = log.json()["items"][:3]
    assert (created["event"], deleted["event"]) == ("tool.created", "tool.deleted")
    assert updated["details"]["changed"] == ["approval", "secret"]
    assert "Who must agree first: Nobody → The customer" in page
    assert "deleted the tool “&lt;b&gt;Orders" in page
    assert "hush" not in log.text + page


@pytest.mark.full
def test_the_rules_are_set_by_clicking(admin, page, make):
    make(**WRITE | {"receipt_template": None})
    page.goto("/console/tools/1")
    page.locator('[name="sample.email"]').wait_for()
    page.get_by_label("Who fills id").select_option("constant")
    page.get_by_label("Fixed value of id").fill(MARKUP)
    page.locator("#receipt-fields").get_by_text("email").click()
    save(page)
    tool = admin.get("/tools/1").json()
    assert tool["bound"]["id"] == {"constant": MARKUP}
    assert tool["receipt_template"] == "{{ arguments.email }}"
