"""The sample business's website. It has an origin of its own, as a real one would."""

import hmac
import secrets

from aiohttp import web
from jinja2 import Environment, PackageLoader

from deskhand.demo import business

_TEMPLATES = Environment(loader=PackageLoader("deskhand.demo"), autoescape=True)


class Shop:
    def __init__(self) -> None:
        self.hmac_token = secrets.token_urlsafe(32)
        self.script_tag = ""  # known once Deskhand listens

    def application(self) -> web.Application:
        site = web.Application()
        site.router.add_get("/", self._page)
        return site

    async def _page(self, _: web.Request) -> web.Response:
        """Render the page. A real shop would give the hash only to a signed-in customer."""
        signature = hmac.digest(self.hmac_token.encode(), business.ANNA["email"].encode(), "sha256")
        html = _TEMPLATES.get_template("shop.html").render(
            business=business,
            anna=business.ANNA | {"identifier_hash": signature.hex()},
            script_tag=self.script_tag,
        )
        return web.Response(text=html, content_type="text/html")
