"""The sample business's website. It has an origin of its own, as a real one would."""

import hmac
import secrets
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from aiohttp import web
from jinja2 import Environment, PackageLoader

from deskhand.demo import business

_TEMPLATES = Environment(loader=PackageLoader("deskhand.demo"), autoescape=True)


class Shop:
    def __init__(self) -> None:
        self.hmac_token = secrets.token_urlsafe(32)
        self.script_tag = ""  # known once Deskhand listens

    @asynccontextmanager
    async def listening(self) -> AsyncIterator[str]:
        """Serve on a free loopback port, and yield its URL."""
        site = web.Application()
        site.router.add_get("/", self._page)
        runner = web.AppRunner(site, access_log=None)
        await runner.setup()
        try:
            await web.TCPSite(runner, "127.0.0.1", 0).start()
            yield f"http://127.0.0.1:{runner.addresses[0][1]}"
        finally:
            await runner.cleanup()

    async def _page(self, _: web.Request) -> web.Response:
        """Render the page. A real shop would give the hash only to a signed-in customer."""
        signature = hmac.digest(self.hmac_token.encode(), business.ANNA["email"].encode(), "sha256")
        html = _TEMPLATES.get_template("shop.html").render(
            business=business,
            anna=business.ANNA | {"identifier_hash": signature.hex()},
            script_tag=self.script_tag,
        )
        return web.Response(text=html, content_type="text/html")
