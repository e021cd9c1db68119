"""A key that once stood in an open field shows neither in a history nor in the audit log."""

import pytest

from tests.support.console import Console
from tests.support.knowledge import settled
from tests.support.shop import booking_tool


def readable(server, admin, path):
    """Return what operators can read of the subject's past, and the audit log."""
    operator = server.client("operator")
    with Console(server, "operator") as console:
        page = console.text(f"{path}/history")
    versions = [operator.get(f"{path}/versions/{n}").raise_for_status().text for n in (1, 2)]
    return "".join([page, *versions, admin.get("/audit").text])


@pytest.mark.parametrize(
    ("before", "headers"),
    [
        ({"bound": {"shop": {"constant": "hush-12345"}}}, {"X-Pw": "hush-12345"}),
        ({"bound": {"shop": "hush"}}, {"X-Shop": "hush"}),
        ({"bound": {"shop": "hush-12345"}}, {"Cookie": "a=1; shop=hush-12345"}),
        ({"bound": {"password": "hush"}}, {}),
        ({"request_template": '{"ref": "hush-12345"}'}, {"X-Shop": "Key hush-12345"}),
    ],
)
def test_a_key_that_was_taken_out_of_a_tool(server, admin, backend, before, headers):
    booking_tool(admin, backend, **before)
    changes = dict.fromkeys(before) | {"headers": headers}
    admin.patch("/tools/1", json=changes).raise_for_status()

    assert "hush" not in readable(server, admin, "/tools/1")
    assert admin.post("/tools/1/versions/1/restore").json().items() >= before.items()


def test_other_constants_stay_in_the_history_and_sources_in_the_audit_log(server, admin, backend):
    booking_tool(admin, backend, bound={"shop": "berlin-mitte", "mail": "contact.email"})
    admin.patch("/tools/1", json={"bound": {"shop": "hamburg"}}).raise_for_status()

    logged = admin.items("/audit")[0]["details"]["values"]["bound"]
    assert logged == {"old": {"shop": "***", "mail": "contact.email"}, "new": {"shop": "***"}}
    assert "berlin-mitte" in server.client("operator").get("/tools/1/versions/1").text


def test_a_key_that_was_taken_out_of_a_documents_address(server, admin, backend):
    url = f"{backend.url}/d?lang=de&token=hush"
    settled(admin, admin.create("/knowledge", url=url))
    admin.patch("/knowledge/1", json={"url": f"{backend.url}/d"}).raise_for_status()
    admin.delete(f"/knowledge/{admin.create('/knowledge', url=url)['id']}").raise_for_status()

    shown = readable(server, admin, "/knowledge/1")
    assert ("hush" in shown, "lang=de&token=***" in shown) == (False, True)
    assert admin.post("/knowledge/1/versions/1/restore").json()["url"] == url
