"""Starts the sample business: its backend, and a real Deskhand on a temporary folder."""

import asyncio
import secrets
from collections.abc import AsyncIterator, Sequence
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import sqlalchemy as sa
from aiohttp import web

from deskhand.accounts.links import issue_demo_link
from deskhand.accounts.roles import Actor
from deskhand.accounts.signup import NewAccount, create_account
from deskhand.accounts.staff import list_staff
from deskhand.accounts.tokens import NewToken, issue_token
from deskhand.app.server import run_server
from deskhand.app.wiring import open_services
from deskhand.assistants.store import Assistant, list_assistants
from deskhand.base.db import Database
from deskhand.base.errors import Invalid
from deskhand.base.pagination import PageRequest
from deskhand.base.settings import Settings, load_settings
from deskhand.channels.store import list_channels
from deskhand.channels.widget.routes import WIDGET
from deskhand.demo import business
from deskhand.demo.sample_week.player import SampleWeek
from deskhand.demo.servers import DemoBackend, Shop
from deskhand.import_export import configuration
from deskhand.knowledge.document import Document
from deskhand.knowledge.store import find_documents
from deskhand.scenarios.loader import read_scenarios
from deskhand.scenarios.store import add_scenarios
from deskhand.services import Services

CONFIGURATION = Path(__file__).with_name("deskhand.yaml")
SCENARIOS = Path(__file__).with_name("scenarios.yaml")
_POLL_SECONDS = 0.1


@dataclass(frozen=True)
class Demo:
    app: Services
    assistant: Assistant
    url: str
    token: str
    console_url: str  # signs in whoever opens it
    shop_url: str


@asynccontextmanager
async def run_demo(
    host: str, ports: Sequence[int], sample_week: bool = False
) -> AsyncIterator[Demo]:
    """Run the demo for the length of the block, on the first of the ports that is free."""
    async with AsyncExitStack() as stack:
        folder = stack.enter_context(TemporaryDirectory(prefix="deskhand-demo-"))
        backend = DemoBackend()
        api, week = backend.application(), SampleWeek(backend) if sample_week else None
        if week:
            api.middlewares.append(week.middleware)
        backend_host = await stack.enter_async_context(listen(api))
        app = await stack.enter_async_context(open_services(_settings(folder, backend_host)))
        shop = Shop()
        shop_url = "http://" + await stack.enter_async_context(listen(shop.application()))
        variables = {
            "BACKEND_URL": f"http://{backend_host}",
            "BACKEND_TOKEN": backend.token,
            "BACKEND_SECRET": backend.secret,
            "SHOP_PORT": shop_url.rpartition(":")[2],
            "SHOP_HMAC_TOKEN": shop.hmac_token,
        }
        assistant = await _create_business(app, variables)
        new_token = NewToken(name="deskhand demo", role="admin")
        by = Actor(assistant.account_id, "admin", "deskhand demo")
        issued = await app.db.write(issue_token, by, new_token)
        channels = await app.db.read(list_channels, app.vault, assistant.account_id, PageRequest())
        if week:
            await week.play(app, channels.items[0])
        url = await _serve(stack, app, host, ports)
        console_path = await app.db.write(_console_path, assistant.account_id)
        shop.script_tag = WIDGET.addresses(channels.items[0], app.public_url)["script_tag"]
        yield Demo(app, assistant, url, issued.token, url + console_path, shop_url)


@asynccontextmanager
async def listen(application: web.Application) -> AsyncIterator[str]:
    """Serve on a free loopback port, and yield its `host:port`."""
    runner = web.AppRunner(application, access_log=None)
    await runner.setup()
    try:
        await web.TCPSite(runner, "127.0.0.1", 0).start()
        yield f"127.0.0.1:{runner.addresses[0][1]}"
    finally:
        await runner.cleanup()


def _console_path(conn: sa.Connection, account_id: int) -> str:
    (admin,) = list_staff(conn, account_id, PageRequest()).items
    return issue_demo_link(conn, admin.id)


def _settings(folder: str, backend_host: str) -> Settings:
    """Return the user's settings, without those that belong to a real installation."""
    own = load_settings(data_dir=folder, database_url=None, secret_key=None, public_url=None)
    room = max(own.max_tools, Settings.model_fields["max_tools"].default)
    hosts = f"{own.allow_hosts},{backend_host}"
    return own.model_copy(update={"allow_hosts": hosts, "max_tools": room})


async def _create_business(app: Services, variables: dict[str, str]) -> Assistant:
    password = secrets.token_urlsafe(16)
    new = NewAccount(account=business.NAME, email=business.ADMIN_EMAIL, password=password)
    account_id = await create_account(app.db, new)
    wanted = await asyncio.to_thread(configuration.read, CONFIGURATION, variables)
    await configuration.apply(app, Actor(account_id, "admin", "deskhand demo"), wanted)
    file = await asyncio.to_thread(lambda: read_scenarios(SCENARIOS.read_bytes(), SCENARIOS.name))
    await app.db.write(add_scenarios, account_id, file.completed())
    (assistant,) = (await app.db.read(list_assistants, app.vault, account_id, PageRequest())).items
    return assistant


async def _serve(stack: AsyncExitStack, app: Services, host: str, ports: Sequence[int]) -> str:
    for port in ports[:-1]:
        with suppress(Invalid):
            return await stack.enter_async_context(run_server(app, host, port))
    return await stack.enter_async_context(run_server(app, host, ports[-1]))


async def wait_for_documents(db: Database) -> list[Document]:
    """Wait until all documents are read, and return those that failed."""
    while True:
        documents = await db.read(find_documents)
        if all(each.status != "pending" for each in documents):
            return [each for each in documents if each.error]
        await asyncio.sleep(_POLL_SECONDS)
