"""The widget as a kind of channel."""

from html import escape

from fastapi import APIRouter

from deskhand.channels.seam import Kind
from deskhand.channels.store import Channel
from deskhand.channels.widget import pages, routes
from deskhand.channels.widget.config import WidgetConfig


def _addresses(channel: Channel, public_url: str) -> dict[str, str]:
    loader = escape(f"{public_url}/widget.js")
    return {
        "script_tag": f'<script src="{loader}" data-channel="{channel.token}" defer></script>',
        "preview_url": f"{public_url}/widget/{channel.token}/preview",
    }


_router = APIRouter(include_in_schema=False)
_router.include_router(pages.router)
_router.include_router(routes.router)

WIDGET = Kind(
    name="widget",
    title="Website widget",
    description="A chat on your website, added with one line of HTML.",
    config=WidgetConfig,
    addresses=_addresses,
    router=_router,
)
