"""The scripted model and backend, as a process of their own. It prints its ports.

/MS/v1/chat/completions   a model that takes MS milliseconds, streamed or not
/watched/v1/...           the same with no delay, which keeps each request for GET /prompts
/shop/TOOL/NUMBER         a backend that answers at once
/stalled/TOOL/NUMBER      on the second port: one that waits for POST /release
"""

import asyncio
import itertools
import json
import socket

import uvloop
from aiohttp import web

from benchmarks.speed import script

_USAGE = {"prompt_tokens": 700, "completion_tokens": 20, "total_tokens": 720}
_HEAD = {"id": "chat-1", "created": 1, "model": "scripted"}


class Upstream:
    def __init__(self):
        self._numbers = itertools.count()
        self._prompts = []
        self._released = asyncio.Event()
        self._stalled = 0

    def routes(self):
        return [
            web.post("/{pace}/v1/chat/completions", self.complete),
            web.get("/prompts", self.prompts),
            web.get("/shop/{tool}/{number}", self.shop),
            web.get("/stalled/{tool}/{number}", self.stall),
            web.post("/release", self.release),
        ]

    async def complete(self, request):
        began, pace = asyncio.get_running_loop().time(), request.match_info["pace"]
        body = await request.json()
        if pace == "watched":
            self._prompts.append(body)
        seconds = int(pace) / 1000 if pace.isdecimal() else 0
        assert len(body["tools"]) == len(script.TOOLS)
        message = self._reply_to(body["messages"][-1])
        finish = "tool_calls" if "tool_calls" in message else "stop"
        if not body.get("stream"):
            await asyncio.sleep(seconds)
            choice = {"index": 0, "message": message, "finish_reason": finish}
            whole = {"object": "chat.completion", "choices": [choice], "usage": _USAGE}
            return web.json_response(_HEAD | whole)
        response = web.StreamResponse(headers={"Content-Type": "text/event-stream"})
        await response.prepare(request)
        deltas = _deltas(message)
        for count, delta in enumerate(deltas, 1):  # spread over the second half of the time
            if seconds:
                due = began + seconds * (1 + count / len(deltas)) / 2
                await asyncio.sleep(due - asyncio.get_running_loop().time())
            await response.write(_chunk(choices=[{"index": 0, "delta": delta}]))
        ending = _chunk(choices=[{"index": 0, "delta": {}, "finish_reason": finish}])
        await response.write_eof(ending + _chunk(choices=[], usage=_USAGE) + b"data: [DONE]\n\n")
        return response

    def _reply_to(self, last):
        if last["role"] == "tool":
            found = script.RECORD["carrier"] in last["content"]
            return {"role": "assistant", "content": script.ANSWER if found else "No record came."}
        function = {"name": script.CALLED, "arguments": json.dumps(script.ARGUMENTS)}
        call = {"id": f"call_{next(self._numbers):09}", "type": "function", "function": function}
        return {"role": "assistant", "content": None, "tool_calls": [call]}

    async def prompts(self, _request):
        seen, self._prompts = self._prompts, []
        return web.json_response(seen)

    async def shop(self, _request):
        return web.json_response(script.RECORD)

    async def stall(self, request):
        self._stalled += 1
        await self._released.wait()
        return await self.shop(request)

    async def release(self, _request):
        self._released.set()
        return web.json_response(self._stalled)


def _deltas(message):
    if calls := message.get("tool_calls"):
        return [{"role": "assistant", "tool_calls": [{"index": 0, **calls[0]}]}]
    return [{"content": f"{word} "} for word in message["content"].split()]


def _chunk(**fields):
    return f"data: {json.dumps(_HEAD | {'object': 'chat.completion.chunk'} | fields)}\n\n".encode()


async def _serve():
    app = web.Application()
    app.add_routes(Upstream().routes())
    runner = web.AppRunner(app, access_log=None)
    await runner.setup()
    listeners = [socket.create_server(("127.0.0.1", 0)) for _ in range(2)]
    for listener in listeners:
        await web.SockSite(runner, listener, backlog=4096).start()
    print(*(listener.getsockname()[1] for listener in listeners), flush=True)
    await asyncio.Event().wait()


if __name__ == "__main__":
    uvloop.run(_serve())
