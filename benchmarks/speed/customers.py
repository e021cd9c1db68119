"""Customers of one account, who use the REST API. A turn counts only if its answer is right."""

import json

from benchmarks.speed import script

_TIMEOUT_SECONDS = 240


class Account:
    def __init__(self, http, url, token, assistant_id):
        self._http = http
        self._url = f"{url}/api/v1/conversations"
        self._headers = {"Authorization": f"Bearer {token}"}
        self._assistant_id = assistant_id

    async def begin(self):
        """Create a conversation, and return its id."""
        return (await self._json("POST", "", json={"assistant_id": self._assistant_id}))["id"]

    async def turn(self, id):
        """Ask, and wait for the answer in the same request."""
        path = f"/{id}/messages?wait={_TIMEOUT_SECONDS}"
        entries = (await self._json("POST", path, json={"text": script.QUESTION}))["items"]
        assert entries[-1].get("text") == script.ANSWER, entries

    async def visit(self, turns=1):
        id = await self.begin()
        for _ in range(turns):
            await self.turn(id)

    async def send(self, id):
        """Ask without waiting. Return the HTTP status."""
        async with self._request("POST", f"/{id}/messages", json={"text": script.QUESTION}) as got:
            await got.read()
            return got.status

    async def entries(self, id):
        return (await self._json("GET", f"/{id}/entries"))["items"]

    async def follow(self, id, opened, on_answer):
        """Keep the conversation's event stream open, until cancelled."""
        async with self._request("GET", f"/{id}/events", raise_for_status=True) as response:
            opened.set()
            async for line in response.content:
                if line.startswith(b"data:") and b'"author":"assistant"' in line:
                    assert json.loads(line[5:])["text"] == script.ANSWER, line
                    on_answer()
        raise ConnectionError("The server ended an event stream.")

    async def _json(self, method, path, **options):
        async with self._request(method, path, raise_for_status=True, **options) as response:
            return await response.json()

    def _request(self, method, path, **options):
        return self._http.request(method, self._url + path, headers=self._headers, **options)


async def conversations(account, count):
    return [await account.begin() for _ in range(count)]
