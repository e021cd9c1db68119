import gzip
import json

import pytest

from tests.support.loopback import DROP, Answer, Loopback, json_answer

FAILING_TEMPLATE = "{{ 1 | divided_by: response.zero }}"


async def test_the_model_gets_the_status_and_body_of_a_refusal(call, backend):
    backend.answer = json_answer({"reason": "full", "next": "20:15"}, 409)
    result = await call(http_method="POST", response_template="Booked.")
    assert result.outcome == "failed"
    assert result.text == 'HTTP 409 Conflict\n{"reason":"full","next":"20:15"}'
    assert not result.prose


async def test_a_long_refusal_is_cut(call, backend):
    backend.answer = Answer(404, b"<p>gone</p>" * 9000, {"Content-Type": "text/html"})
    result = await call()
    assert len(result.text) < 2100
    assert len(result.attempts[0].response["body"]) <= 16_000


async def test_the_body_of_a_server_error_goes_to_the_trace_alone(call, backend):
    backend.answer = Answer(500, b"Traceback: line 7")
    result = await call(http_method="POST")
    assert result.text.startswith("HTTP 500 Internal Server Error\nIt is not known")
    assert "Traceback" not in result.text
    assert result.attempts[0].response["body"] == "Traceback: line 7"


@pytest.mark.parametrize(
    ("answer", "text"),
    [
        (Answer(204, b"", {"Content-Type": "application/json"}), "HTTP 204 No Content"),
        (json_answer({"id": 9, "error": ""}, 201), '{"id":9,"error":""}'),
    ],
)
async def test_a_success_is_ok_whatever_its_body_and_is_sent_once(call, backend, answer, text):
    backend.answer = answer
    result = await call(http_method="DELETE")
    assert (result.outcome, result.text) == ("ok", text)
    assert len(backend.requests) == len(result.attempts) == 1


@pytest.mark.parametrize(
    ("content_type", "body", "text"),
    [
        ("text/plain; charset=ISO-8859-1", "Käsespätzle".encode("latin-1"), "Käsespätzle"),
        ("application/json; charset=utf-16", '["Käse"]'.encode("utf-16"), '["Käse"]'),
        ("application/problem+json", b'\xef\xbb\xbf["K\\u00e4se"]', '["Käse"]'),
        ("text/plain; charset=nonsense", "Käse".encode(), "Käse"),
        ("application/octet-stream", b"in stock", "in stock"),
        ("application/json", b'{"broken": ', '{"broken":'),
        ("application/pdf", b"%PDF-1.7", "[A file that is not shown: application/pdf, 8 bytes.]"),
        ("", b"\x89PNG\x00", "[A file that is not shown: no type, 5 bytes.]"),
    ],
)
async def test_text_is_decoded_and_files_are_described(call, backend, content_type, body, text):
    headers = {"Content-Type": content_type, "Content-Encoding": "gzip"}
    backend.answer = Answer(200, gzip.compress(body), headers)
    assert (await call()).text == text


async def test_a_flood_of_products_is_cut_by_structure(call, backend):
    products = [{"id": n, "name": f"Product {n}", "text": "x" * 160} for n in range(4000)]
    backend.answer = json_answer({"products": products, "total": 4000})
    result = await call()
    data, note = result.text.splitlines()
    *kept, marker = json.loads(data)["products"]
    assert len(result.text) <= 8000
    assert len(kept) > 20
    assert kept == products[: len(kept)]
    assert marker == f"[{4000 - len(kept):,} more of 4,000 items left out]"
    assert json.loads(data)["total"] == 4000
    assert "shortened" in note


async def test_a_response_template_gives_prose(call, backend):
    backend.answer = json_answer({"state": "active", "internal": 1})
    template = "{{ arguments.serial }}: {{ response.state }}, {{ r.state }} ({{ status }})"
    result = await call("/w", {"serial": "SN-1"}, response_template=template)
    assert (result.text, result.prose) == ("SN-1: active, active (200)", True)


@pytest.mark.parametrize(("method", "outcome"), [("GET", "failed"), ("POST", "ok")])
async def test_a_failing_template_neither_undoes_a_write_nor_leaks(call, backend, method, outcome):
    backend.answer = json_answer({"zero": 0, "internal": "margin"})
    result = await call(http_method=method, response_template=FAILING_TEMPLATE)
    assert result.outcome == outcome
    assert "margin" not in result.text
    assert "line 1" in result.attempts[0].error


@pytest.mark.parametrize(("method", "outcome"), [("GET", "failed"), ("POST", "ok")])
async def test_a_response_over_a_megabyte_fails_a_read_alone(call, backend, method, outcome):
    backend.answer = Answer(200, gzip.compress(b"x" * 1_048_577), {"Content-Encoding": "gzip"})
    result = await call(http_method=method)
    assert (result.outcome, len(backend.requests)) == (outcome, 1)
    assert "1,048,576" in result.attempts[0].error


@pytest.mark.parametrize(
    ("fields", "attempts"),
    [
        ({}, 3),
        ({"http_method": "POST", "read_only": True}, 3),
        ({"http_method": "POST"}, 1),
        ({"http_method": "PUT", "idempotent": True}, 1),
    ],
)
async def test_a_read_gets_three_attempts_and_a_write_one(call, backend, fields, attempts):
    backend.answer = Answer(503, headers={"Retry-After": "0"})
    result = await call(**fields)
    assert result.outcome == "failed"
    assert len(backend.requests) == len(result.attempts) == attempts


async def test_a_read_that_recovers_is_ok_and_shows_both_attempts(call, backend):
    backend.answer = lambda _: DROP if len(backend.requests) == 1 else json_answer([1])
    result = await call()
    assert (result.outcome, result.text) == ("ok", "[1]")
    assert [attempt.error is None for attempt in result.attempts] == [False, True]


async def test_attempts_share_one_deadline(call, backend):
    def slow(_):
        backend.closing.wait(0.7)
        return Answer(503)

    backend.answer = slow
    assert (await call(timeout_seconds=1)).outcome == "failed"
    assert len(backend.requests) == 1


@pytest.mark.parametrize(
    "answer",
    [
        Answer(404),
        Answer(429, headers={"Retry-After": "60"}),
        Answer(302, headers={"Location": "/b"}),
    ],
)
async def test_a_read_is_neither_repeated_in_vain_nor_redirected(call, backend, answer):
    backend.answer = answer
    assert (await call()).outcome == "failed"
    assert len(backend.requests) == 1


@pytest.mark.parametrize("answer", [DROP, Answer(502), Answer(504), Answer(303), "stall"])
async def test_a_write_that_may_have_happened_is_unknown(call, backend, answer):
    def stall(_):
        backend.closing.wait()
        return DROP

    backend.answer = stall if answer == "stall" else answer
    result = await call(http_method="PUT", timeout_seconds=1)
    assert (result.outcome, len(backend.requests)) == ("unknown", 1)
    assert "Do not repeat" in result.text


async def test_a_write_that_never_left_is_failed_and_the_host_stays_in_the_trace(call):
    with Loopback() as gone:
        pass
    result = await call(url=gone.url, http_method="POST")
    assert result.outcome == "failed"
    assert gone.host in result.attempts[0].error
    assert gone.host not in result.text


@pytest.mark.parametrize(
    ("outcome", "statuses", "headers"),
    [
        ("unknown", [302, 303, 500, 502, 503, 504, 507, 520, 599], {}),
        ("unknown", [500, 502], {"Retry-After": "5"}),
        ("failed", [301, 307, 308, 400, 404, 409, 429, 501], {}),
        ("failed", [503], {"Retry-After": "Wed, 21 Oct 2037 07:28:00 GMT"}),
    ],
)
async def test_a_write_has_failed_only_if_its_status_says_so(
    call, backend, outcome, statuses, headers
):
    for status in statuses:
        backend.answer = Answer(status, headers=headers)
        assert (await call(http_method="POST")).outcome == outcome, status


BODIES = {
    "failed": [
        {"success": False},
        {"ok": False, "error": "channel_not_found"},
        {"Success": "false", "order_id": "301", "alternatives": ["19:00"], "free": 0},
        {"error": "No table free"},
        {"error": {"code": 7, "message": "No table free"}, "request_id": "r-1", "data": None},
        {"errors": [{"message": "No table free", "path": ["book"]}]},
        {"errors": [{"message": "No"}]},
        {"error": {"message": "No"}},
        {"data": {"book": None}, "errors": [{"message": "No table free"}], "extensions": {"a": 1}},
        {"data": {"book": {"booking": None, "userErrors": [{"message": "No table free"}]}}},
        {"status": "error", "message": "No table free"},
        {"status": "REJECTED"},
        {"statusCode": 422, "message": "No table free"},
        {"errcode": 40001, "errmsg": "No table free"},
        {"jsonrpc": "2.0", "id": 1, "error": {"code": -32000, "message": "No table free"}},
        {"result": {"success": False}, "took": 4},
        [{"success": False, "errors": ["No table free"]}],
        {"status": "payment_failed"},
        {"status": "REQUEST_DENIED"},
        {"ordered": False, "reason": "No table free"},
        {"results": [{"success": False}]},
        {"meta": {"status": "error"}, "data": None},
        "Error: no table free",
        "Error 12: no table free",
        "<result><success>false</success></result>",
        False,
    ],
    "unknown": [
        {"id": 9, "error": "The mail was not sent"},
        {"id": 301, "error": "The mail was not sent"},
        {"success": True, "error": "The mail was not sent"},
        {"success": False, "bookingId": 9},
        {"id": 9, "status": "failed"},
        {"data": {"book": {"id": 9}}, "errors": [{"message": "Cannot read field"}]},
        {"statusCode": 500, "message": "Oops"},
        [{"success": True}, {"success": False}],
    ],
    "ok": [
        {"id": 9, "error": ""},
        {"id": 9, "error": None, "errors": [], "errcode": 0, "errmsg": "ok"},
        {"error": "no", "errors": [None], "fault": {"code": 0, "message": "OK"}},
        {"error": False, "message": "Booked"},
        {"success": True, "data": {"paid": False}},
        {"data": {"book": {"booking": {"id": 9}, "userErrors": []}}},
        {"id": 9, "status": "cancelled"},
        {"code": 404},
        {"errorCode": "0000", "errorMessage": "Approved"},
        {"errorCode": "NO_ERROR"},
        {"status": "ok", "error_message": "-"},
        {"status": "no_error", "shipped": False},
        {"result": "Failed deliveries are now reported to you."},
        "Errors like this one are now reported.",
        [],
    ],
}


@pytest.mark.parametrize("outcome", BODIES)
async def test_a_write_is_judged_by_what_its_200_says(call, backend, outcome):
    for body in BODIES[outcome]:
        backend.answer = json_answer(body)
        result = await call("/x", {"order": "301"}, http_method="POST", receipt_template="Booked.")
        assert (result.outcome, bool(result.receipt)) == (outcome, outcome == "ok"), body
        assert ("No table free" in result.text) == ("No table free" in str(body))
        assert (await call()).outcome == "ok"  # for a read, that is an answer


@pytest.mark.parametrize(
    ("title", "arguments", "state"),
    [
        ("Decline an invitation", {}, "declined"),
        ("Einladung ablehnen", {}, "rejected"),
        ("Set state", {"to": "failed"}, "failed"),
        ("Payment status", {}, "declined"),
    ],
)
async def test_a_state_that_was_asked_for_is_no_failure(call, backend, title, arguments, state):
    backend.answer = json_answer({"id": 9, "status": state})
    assert (await call("/x", arguments, http_method="POST", title=title)).outcome == "ok"


async def test_a_reported_fault_that_comes_back_is_no_failure(call, backend):
    report = {"error_message": "Paper jam"}
    backend.answer = json_answer({"status": "received", **report}, 201)
    assert (await call("/x", report, http_method="POST")).outcome == "ok"


async def test_a_failure_gives_its_reason_and_nothing_that_the_template_holds_back(call, backend):
    backend.answer = json_answer({"success": False, "message": "Full", "margin": 12})
    result = await call(http_method="POST", response_template="Booked as {{ r.id }}")
    assert result.text == '{"success":false,"message":"Full"}'


@pytest.mark.parametrize(("status", "outcome"), [(200, "unknown"), (201, "ok")])
async def test_a_body_that_breaks_off_may_have_held_a_failure(call, backend, status, outcome):
    def broken():
        yield b'{"success":'
        raise OSError

    backend.answer = Answer(status, broken())
    assert (await call(http_method="POST")).outcome == outcome
