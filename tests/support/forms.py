"""Reads a multipart request that a backend got, with Starlette's parser."""

import asyncio
from concurrent.futures import ThreadPoolExecutor

from starlette.requests import Request


def parse_form(received):
    """Return each field's name with its text, or with a file's name, type and bytes."""

    async def receive():
        return {"type": "http.request", "body": received.body}

    async def parse():
        headers = [(b"content-type", received.headers["Content-Type"].encode())]
        async with Request({"type": "http", "headers": headers}, receive).form() as form:
            return [
                (name, e if isinstance(e, str) else (e.filename, e.content_type, await e.read()))
                for name, e in form.multi_items()
            ]

    with ThreadPoolExecutor(1) as thread:  # a browser's event loop may be running in this one
        return thread.submit(asyncio.run, parse()).result()
