"""A strict Chat Completions server that answers from a script.

    with ScriptedModel() as model:
        model.will(calls(call("order_status", {"id": 7})), says("It has shipped."))
        ...
        model.assert_done()

A step is `says(...)`, `calls(...)`, `fails(...)`, or a function from the request's body to a step.
Functions run on the request's own thread, so they may block.

It refuses what any real provider would: see `vendor_rules`.
"""

import itertools
import json
import threading
import traceback
from collections import deque
from dataclasses import dataclass

from tests.support.loopback import Answer, Loopback, json_answer
from tests.support.vendor_rules import OWN_FIELDS, request_faults

USAGE = {
    "prompt_tokens": 100,
    "completion_tokens": 10,
    "total_tokens": 110,
    "prompt_tokens_details": {"cached_tokens": 40},
}


@dataclass(frozen=True)
class _Call:
    tool: str
    arguments: str
    id: str | None


@dataclass(frozen=True)
class _Reply:
    text: str
    calls: tuple[_Call, ...] = ()


def says(text):
    return _Reply(text)


def call(tool, arguments, id=None):
    """Script a call. A string as `arguments` is sent as it is. Without an id, it gets a new one."""
    return _Call(tool, arguments if isinstance(arguments, str) else json.dumps(arguments), id)


def calls(*each, text=""):
    return _Reply(text, each)


def fails(status, message="", headers=None):
    return json_answer({"error": {"message": message, "type": "error"}}, status, headers)


def event_stream(*events):
    """Server-sent events. An event is its data, or a pair of its name and its data."""

    def encoded(event):
        name, data = event if isinstance(event, tuple) else (None, event)
        line = f"data: {data if isinstance(data, str) else json.dumps(data)}\n\n"
        return (f"event: {name}\n{line}" if name else line).encode()

    return Answer(200, [encoded(e) for e in events], {"Content-Type": "text/event-stream"})


def chunk(delta=None, finish_reason=None, **more):
    choices = [{"index": 0, "delta": delta or {}, "finish_reason": finish_reason}]
    head = {"id": "chat-1", "object": "chat.completion.chunk", "created": 1, "model": "scripted"}
    return {**head, "choices": choices, **more}


class ScriptedModel:
    def __init__(self):
        self._server = Loopback(self._answer)
        self.url = f"{self._server.url}/v1"
        self.host = self._server.host
        self.closing = self._server.closing
        self.received = self._server.requests  # with headers
        self.requests = []
        self._steps = deque()
        self._otherwise = None
        self._faults = []
        self._own_fields = set()
        self._call_numbers = itertools.count(1)
        self._asked = threading.Condition()

    def will(self, *steps):
        self._steps.extend(steps)
        return self

    def always(self, step):
        self._otherwise = step
        return self

    def wait_until_played(self, seconds):
        with self._asked:
            self._asked.wait_for(lambda: self._faults or not self._steps, seconds)

    def assert_done(self):
        assert not self._faults, "\n".join(self._faults)
        assert not self._steps, f"Steps that were never asked for: {list(self._steps)}"

    def __enter__(self):
        self._server.__enter__()
        return self

    def __exit__(self, *exception):
        self._server.__exit__(*exception)

    def _answer(self, request):
        if request.path == "/api/chat":  # as a gateway in front of Ollama would
            return Answer(404)
        if (request.method, request.path) != ("POST", "/v1/chat/completions"):
            return self._refuse(f"Unknown route: {request.method} {request.path}")
        body = request.json
        with self._asked:
            self.requests.append(body)
            if fault := next(request_faults(body, self._own_fields), None):
                return self._refuse(fault)
            step = self._steps.popleft() if self._steps else self._otherwise
            self._asked.notify_all()
        if step is None:
            return self._refuse(f"A surplus request, ending in {body['messages'][-1]}")
        try:
            while callable(step):
                step = step(body)
        except Exception:
            return self._refuse(f"A step raised:\n{traceback.format_exc()}")
        if not isinstance(step, _Reply):
            if isinstance(events := getattr(step, "body", None), list):
                sent = b"".join(events).decode()
                self._own_fields |= {name for name in OWN_FIELDS if f'"{name}":' in sent}
            return step
        made = [self._on_the_wire(each) for each in step.calls]
        return (_streamed if body.get("stream") else _whole)(step.text, made, body)

    def _refuse(self, fault):
        self._faults.append(fault)
        return fails(400, fault)

    def _on_the_wire(self, made):
        return {
            "id": f"call_{next(self._call_numbers)}" if made.id is None else made.id,
            "type": "function",
            "function": {"name": made.tool, "arguments": made.arguments},
        }


def _whole(text, made, _body):
    message = {"role": "assistant", "content": text or None, "tool_calls": made or None}
    choice = {"index": 0, "message": message, "finish_reason": "tool_calls" if made else "stop"}
    return json_answer(chunk(object="chat.completion", choices=[choice], usage=USAGE))


def _streamed(text, made, body):
    deltas = [{"role": "assistant", "content": ""}, *({"content": part} for part in _thirds(text))]
    for index, each in enumerate(made):
        opening = {**each, "index": index, "function": {**each["function"], "arguments": ""}}
        deltas.append({"tool_calls": [opening]})
        for part in _thirds(each["function"]["arguments"]):
            deltas.append({"tool_calls": [{"index": index, "function": {"arguments": part}}]})
    chunks = [*map(chunk, deltas), chunk(finish_reason="tool_calls" if made else "stop")]
    if body.get("stream_options", {}).get("include_usage"):
        chunks.append(chunk(choices=[], usage=USAGE))
    return event_stream(*chunks, "[DONE]")


def _thirds(text):
    size = max(1, -(-len(text) // 3))
    return [text[start : start + size] for start in range(0, len(text), size)]
