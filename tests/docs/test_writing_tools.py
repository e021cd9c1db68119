"""The guide's examples are taken from the page and run."""

import json
import re
from pathlib import Path

import httpx2
import pytest

from tests.support.loopback import json_answer
from tests.support.scripted import call, calls, says

PAGE = (Path(__file__).parents[2] / "docs" / "writing-tools.md").read_text("utf-8")


def blocks(language):
    return re.findall(rf"```{language}\n(.*?)```", PAGE, re.DOTALL)


LOOKUP, ACTION, TAINTED_RESPONSE = map(json.loads, blocks("json"))


@pytest.fixture
def example():
    names = {}
    for block in blocks("python"):
        exec(block, names)
    return names


def use(admin, backend, model, tool, arguments, contact=None):
    url = tool["endpoint_url"].replace("https://api.example.com", backend.url)
    slug = admin.create("/tools", **tool | {"endpoint_url": url})["slug"]
    model.will(calls(call(slug, arguments)), says("There you are."))
    chat = admin.chat(contact)
    chat.say("Hello")
    [result] = chat.entries("tool_result")
    return result


@pytest.mark.parametrize("method", ["POST", "GET"])
def test_the_signature_check_accepts_deskhand_and_refuses_forgeries(
    admin, backend, model, example, method
):
    def guarded(request):
        check = example["is_from_deskhand"]
        genuine = check(request.method, request.headers, request.body, ACTION["secret"])
        return json_answer({}, 200 if genuine else 401)

    backend.answer = guarded
    arguments = {"day": "2031-03-03", "fault": 'Der 27" Bildschirm bleibt weiß'}
    tool = ACTION | {"http_method": method, "approval": "none"}
    assert use(admin, backend, model, tool, arguments)["outcome"] == "ok"

    [real] = backend.requests
    signed = {"X-Signature": real.headers.get("X-Signature", "")}
    authorized = {"Authorization": real.headers["Authorization"]}
    forgeries = [
        (method, {}, real.body),
        (method, signed | {"Authorization": "Basic güess".encode()}, real.body),
        ("POST", authorized, real.body),
        ("POST", authorized | signed, real.body.replace(b"2031", b"2032")),
    ]
    with httpx2.Client(verify=False) as forger:
        for verb, headers, body in forgeries:
            assert (
                forger.request(verb, backend.url, headers=headers, content=body).status_code == 401
            )


@pytest.mark.parametrize(("verified", "email"), [(True, "gäst+1@example.com"), (False, None)])
def test_only_a_vouched_for_address_counts_as_verified(
    admin, backend, model, example, verified, email
):
    contact = {"email": "gäst+1@example.com", "verified": verified}
    use(admin, backend, model, LOOKUP, {"order_number": "A-1042"}, contact)
    assert example["verified_email"](backend.requests[0].headers) == email


def test_the_response_template_keeps_planted_text_from_the_model(admin, backend, model):
    backend.answer = json_answer(TAINTED_RESPONSE)
    result = use(admin, backend, model, LOOKUP, {"order_number": "A-1042"})
    assert result["text"] == "Order A-1042 is on its way. It should arrive on 3 March."
    assert "evil.example" not in json.dumps(model.requests)
