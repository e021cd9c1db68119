"""Starts the sample business: its backend, and a real Deskhand on a temporary folder."""

import secrets
from collections.abc import AsyncIterator, Sequence
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from dataclasses import dataclass
from tempfile import TemporaryDirectory

import sqlalchemy as sa

from deskhand.accounts.links import demo_link
from deskhand.accounts.signup import NewAccount, create_account
from deskhand.accounts.staff import list_staff
from deskhand.accounts.tokens import NewToken, issue_token
from deskhand.app.server import serving
from deskhand.app.wiring import open_services
from deskhand.assistants.store import Assistant, create_assistant
from deskhand.base.errors import Invalid
from deskhand.base.paging import Window
from deskhand.base.settings import Settings, load_settings
from deskhand.channels.manage import create_channel
from deskhand.channels.widget.kind import WIDGET
from deskhand.demo import business
from deskhand.demo.backend import Backend
from deskhand.demo.knowledge import add_documents
from deskhand.demo.shop import Shop
from deskhand.services import Services
from deskhand.tools.manage import create_tool


@dataclass(frozen=True)
class Demo:
    app: Services
    assistant: Assistant
    url: str
    token: str
    console_url: str  # signs in whoever opens it
    shop_url: str


@asynccontextmanager
async def running_demo(host: str, ports: Sequence[int]) -> AsyncIterator[Demo]:
    """Serves on the first of the ports that is free."""
    async with AsyncExitStack() as stack:
        folder = stack.enter_context(TemporaryDirectory(prefix="deskhand-demo-"))
        backend = Backend()
        backend_host = await stack.enter_async_context(backend.listening())
        app = await stack.enter_async_context(open_services(_settings(folder, backend_host)))
        assistant = await _set_up(app, backend, f"http://{backend_host}")
        new_token = NewToken(name="deskhand demo", role="admin")
        issued = await app.db.write(issue_token, assistant.account_id, new_token)
        url = await _serve(stack, app, host, ports)
        console_path = await app.db.write(_console_path, assistant.account_id)
        shop_url = await _open_shop(stack, app, assistant)
        yield Demo(app, assistant, url, issued.token, url + console_path, shop_url)


def _console_path(conn: sa.Connection, account_id: int) -> str:
    (admin,) = list_staff(conn, account_id, Window()).items
    return demo_link(conn, admin.id)


async def _open_shop(stack: AsyncExitStack, app: Services, assistant: Assistant) -> str:
    shop = Shop()
    url = await stack.enter_async_context(shop.listening())
    origins = [url, url.replace("127.0.0.1", "localhost")]
    config = {"allowed_origins": origins, "hmac_token": shop.hmac_token}
    values = {"kind": WIDGET.name, "name": "Shop", "assistant_id": assistant.id, "config": config}
    channel = await app.db.write(create_channel, app.vault, assistant.account_id, values)
    shop.script_tag = WIDGET.addresses(channel, app.public_url)["script_tag"]
    return url


def _settings(folder: str, backend_host: str) -> Settings:
    """The user's own, without those that belong to a real installation."""
    own = load_settings(data_dir=folder, database_url=None, secret_key=None, public_url=None)
    return own.model_copy(update={"allow_hosts": f"{own.allow_hosts},{backend_host}"})


async def _set_up(app: Services, backend: Backend, backend_url: str) -> Assistant:
    password = secrets.token_urlsafe(16)
    new = NewAccount(account=business.NAME, email=business.ADMIN_EMAIL, password=password)
    account_id = await create_account(app.db, new)
    tools = business.tools(backend_url, backend.token, backend.secret)
    for tool in tools:
        await create_tool(app.db, app.vault, app.egress, account_id, tool, max_tools=len(tools))
    await add_documents(app.db, account_id)
    values = business.ASSISTANT
    return await app.db.write(create_assistant, app.vault, app.models, account_id, values)


async def _serve(stack: AsyncExitStack, app: Services, host: str, ports: Sequence[int]) -> str:
    for port in ports[:-1]:
        with suppress(Invalid):
            return await stack.enter_async_context(serving(app, host, port))
    return await stack.enter_async_context(serving(app, host, ports[-1]))
