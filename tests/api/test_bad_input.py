import json
import re

import httpx2
import pytest


def nested(levels):
    return '{"text":' + "[" * levels + "]" * levels + "}"


@pytest.mark.parametrize(
    ("body", "status", "cause"),
    [
        ('{"text": "Hi"', 422, "not valid JSON"),
        ("", 422, "not valid JSON"),
        (b'{"text": "\xff"}', 422, "not valid JSON"),
        ('{"text": "\\ud800"}', 422, "not valid JSON"),
        ('["Hi"]', 422, "JSON object"),
        ("{}", 422, "text: This is required"),
        ('{"text": "  "}', 422, "empty"),
        (nested(64), 422, "64 levels"),
        (nested(200_000), 422, "64 levels"),
        (json.dumps({"text": "ü" * 16_385}), 413, "32 KB"),
        (json.dumps({"text": "x" * 1_100_000}), 413, "1 MB"),
    ],
    ids=range(11),
)
def test_a_bad_message_is_refused_with_its_cause(admin, body, status, cause):
    chat = admin.chat()

    response = admin.post(f"{chat.path}/messages", content=body)

    assert response.status_code == status
    assert response.headers["Content-Type"] == "application/problem+json"
    assert cause in response.json()["detail"]
    assert chat.entries() == []


def test_a_message_of_exactly_32_kb_is_taken(admin):
    chat = admin.chat()
    assert chat.send("ü" * 16_384, author="staff")


def test_a_body_without_a_length_is_cut_off_at_the_limit(admin):
    response = admin.post("/assistants", content=(b" " * 100_000 for _ in range(11)))
    assert response.status_code == 413


@pytest.mark.parametrize(
    ("path", "status"),
    [
        ("/conversations/7", 404),
        ("/assistants/abc", 404),
        (f"/assistants/{2**70}", 404),
        ("/nothing", 404),
        ("/assistants?limit=0", 422),
        ("/conversations?owner=me", 422),
    ],
)
@pytest.mark.storage
def test_a_bad_address_gets_a_problem_document(admin, path, status):
    response = admin.get(path)
    assert response.status_code == response.json()["status"] == status


def test_the_api_docs_need_nothing_from_outside(server):
    page = httpx2.get(f"{server.url}/docs").text
    document = httpx2.get(f"{server.url}/openapi.json")

    assert "https://" not in page
    for address in re.findall(r'(?:src|href)="([^"]+)"', page):
        assert httpx2.get(server.url + address).status_code == 200
    referred = set(re.findall(r'"#/components/schemas/([^"]+)"', document.text))
    assert referred and referred <= document.json()["components"]["schemas"].keys()
