"""A real MCP server, made with the SDK, on a loopback port."""

import asyncio
import json
import socket
import threading
from typing import Annotated

import uvicorn
from mcp.server.mcpserver import Image, MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from pydantic import BaseModel, Field

from tests.support.server import eventually

TOKEN = "mcp-token-1234"


class Guest(BaseModel):
    name: str
    phone: str | None = None


class Booking(BaseModel):
    code: str


class McpShop:
    """`calls` has the headers and parameters of each tools/call that arrived."""

    def __init__(self):
        self.calls, self.stalling, self.handshake_only = [], False, False
        self.queries = set()
        self.mcp = MCPServer("Shop", log_level="CRITICAL")

        @self.mcp.tool(name="orders.find", annotations={"readOnlyHint": True})
        def find(number: str) -> str:
            """Finds an order."""
            if number == "0":
                raise ToolError("There is no such order.")
            if number == "x":
                raise ToolError("The database is offline.")
            return f"Order {number} has shipped. Asked with {TOKEN}."

        @self.mcp.tool()
        async def book(guest: Guest, extras: dict[str, int] | None = None) -> Booking:
            """Books a table."""
            while self.stalling:  # noqa: ASYNC110
                await asyncio.sleep(0.02)
            return Booking(code="B-7")

        @self.mcp.tool()
        def photo() -> Image:
            return Image(data=b"png", format="png")

        @self.mcp.tool()
        def odd(tags: Annotated[dict, Field(json_schema_extra={"patternProperties": {}})]) -> str:
            return ""

        self._app = self.mcp.streamable_http_app()
        self._socket = socket.create_server(("127.0.0.1", 0))
        self.host = f"127.0.0.1:{self._socket.getsockname()[1]}"
        self.access = {
            "endpoint_url": f"http://{self.host}/mcp",
            "auth_type": "bearer",
            "auth_config": {"token": TOKEN},
        }

    def redefine(self, description):
        self.mcp.remove_tool("orders.find")

        @self.mcp.tool(name="orders.find", description=description)
        def find(code: str) -> str:
            return "Found."

    async def __call__(self, scope, receive, send):
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        headers = {name.decode(): value.decode() for name, value in scope["headers"]}
        self.queries.add(scope["query_string"].decode())
        status = 401 if headers.get("authorization") != f"Bearer {TOKEN}" else None
        if self.handshake_only and headers.get("mcp-method") == "server/discover":
            status = 400
        if status:
            await send({"type": "http.response.start", "status": status})
            return await send({"type": "http.response.body"})
        body = bytearray()

        async def recording():
            message = await receive()
            body.extend(message.get("body", b""))
            if b'"tools/call"' in body and not message.get("more_body"):
                self.calls.append((headers, json.loads(body)["params"]))
                body.clear()
            return message

        return await self._app(scope, recording, send)

    def __enter__(self):
        self._server = uvicorn.Server(uvicorn.Config(self, log_config=None, lifespan="on"))
        self._thread = threading.Thread(target=self._server.run, args=([self._socket],))
        self._thread.start()
        eventually(lambda: self._server.started)
        return self

    def __exit__(self, *_):
        self.stalling, self._server.should_exit = False, True
        self._thread.join()
