"""What holds for each route of the console, also for one that is added later."""

import re
from uuid import uuid4

import pytest

from deskhand.console.root import create_console
from tests.support.console import Console

pytestmark = pytest.mark.slow

_FOR_GUESTS = r"/(sign-in|sign-out|(setup|join|reset-password|demo|files)/\{token\})"
_OPERATORS_CHANGE = r"/(sign-out|(inbox|profile|approvals|actions)\b.*)"


def routes(server):
    for path, methods in create_console(server.app).openapi()["paths"].items():
        if not re.fullmatch(_FOR_GUESTS, path):
            url = re.sub(r"\{\w+\}", "1", path.replace("{uuid}", str(uuid4())))
            yield from ((method, url) for method in methods)


def test_each_refuses_a_stranger_and_keeps_changes_from_an_operator(server):
    every, wrong = list(routes(server)), []
    with Console(server, None) as stranger, Console(server, "operator") as operator:
        for method, url in every:
            answer = stranger.request(method, url, headers={"X-Requested-With": "fetch"})
            if answer.status_code != 401:
                wrong.append(("stranger", method, url, answer.status_code))
            for_admins = method == "post" and not re.fullmatch(_OPERATORS_CHANGE, url)
            if for_admins and (status := operator.submit(url).status_code) != 403:
                wrong.append(("operator", method, url, status))

    assert len(every) > 70
    assert wrong == []


def test_a_contacts_data_is_for_their_own_accounts_admins(server, admin):
    path = f"/contacts/{admin.chat().created['contact']['id']}"
    other_id, _ = server.add_account("boss@other.example")
    with Console(server, "operator") as operator, Console(server, account_id=other_id) as other:
        assert [each.get(f"{path}/export").status_code for each in (operator, other)] == [403, 404]
        assert other.submit(f"{path}/erase").status_code == 404
    assert admin.get(path).status_code == 200
