import atexit
import gc
import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from tests.support.console import Console, chromium, watched_page
from tests.support.loopback import Loopback
from tests.support.mail import Mailbox
from tests.support.postgres import migrated_database, new_database
from tests.support.scripted import ScriptedModel
from tests.support.server import PATIENCE, Server, add_usual_key

pytest_plugins = ["tests.support.sql_coverage"]

settings.register_profile(
    "seeded", derandomize=True, deadline=None, suppress_health_check=[HealthCheck.too_slow]
)
settings.load_profile("seeded")
gc.set_threshold(50_000)  # with this many modules, the default spends much of a run on collecting
atexit.register(gc.freeze)  # and seconds more on exit


def pytest_addoption(parser):
    parser.addoption("--postgres", action="store_true", help="run the server's tests on PostgreSQL")


def pytest_configure():
    """No test may send spans to a developer's own collector, whatever its fixtures' scope."""
    for name in [name for name in os.environ if name.startswith("OTEL_")]:
        del os.environ[name]


@pytest.hookimpl(wrapper=True)
def pytest_collection():
    """Keep the garbage collector off the tests' modules, which stay until the end."""
    gc.disable()
    try:
        return (yield)
    finally:
        gc.freeze()
        gc.enable()


def _suits_postgres(item):
    return "database" in item.fixturenames and not item.get_closest_marker("sqlite")


def pytest_collection_modifyitems(config, items):
    if config.getoption("postgres"):
        items[:] = [item for item in items if _suits_postgres(item)]
    items.sort(key=lambda item: not item.get_closest_marker("first"))
    if os.environ.get("FULL") != "1":
        for item in items:
            if item.get_closest_marker("full"):
                item.add_marker(pytest.mark.skip(reason="runs with FULL=1"))


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call(item):
    """A test may end before its last turn. Its fixtures must not cut the model's script short."""
    outcome = yield
    if isinstance(model := item.funcargs.get("model"), ScriptedModel):
        model.wait_until_played(PATIENCE)
    return outcome


@pytest.fixture(autouse=True)
def _own_settings(monkeypatch):
    """A developer's own settings and keys must not reach the tests."""
    for name in list(os.environ):
        ours = name.startswith("DESKHAND_") and not name.startswith(
            ("DESKHAND_TEST", "DESKHAND_CACHE")
        )
        if ours or name.endswith(("_API_KEY", "_BASE_URL", "OPENAI_ENDPOINT", "_CONTEXT_LENGTH")):
            monkeypatch.delenv(name)
    monkeypatch.setenv("DESKHAND_EMBEDDER", "none")
    monkeypatch.setenv("DESKHAND_MODEL_RETRY_SECONDS", "1")  # or a failing model takes a minute
    monkeypatch.setenv("DESKHAND_DELAY_NOTICE_SECONDS", "0")  # or a slow machine adds messages


@pytest.fixture
def public_data():
    folder = os.environ.get("DESKHAND_TEST_DATA")
    if not folder:
        pytest.skip("DESKHAND_TEST_DATA is not set")
    return Path(folder)


@pytest.fixture
def backend():
    with Loopback() as server:
        yield server


@pytest.fixture
def mailbox():
    with Mailbox() as running:
        yield running


@pytest.fixture
def model():
    with ScriptedModel() as scripted:
        yield scripted
    scripted.assert_done()


@pytest.fixture
def server_settings():
    """Override this fixture to change the server's settings."""
    return {}


@pytest.fixture(scope="session")
def _postgres_template():
    with migrated_database() as settings:
        yield settings


@pytest.fixture
def database(request):
    """The settings that choose the database. SQLite needs none."""
    if request.config.getoption("postgres"):
        with new_database(request.getfixturevalue("_postgres_template")) as settings:
            yield settings
    else:
        yield {}


@pytest.fixture
def server(tmp_path, model, backend, database, server_settings):
    """The real server, with the scripted model, and with the backend's host allowed."""
    defaults = {
        "data_dir": tmp_path / "data",
        "model": "scripted",
        "model_url": model.url,
        "allow_hosts": backend.host,
    }
    settings = defaults | database | server_settings
    if "secret_key" not in settings:
        add_usual_key(settings["data_dir"])
    with Server(**settings) as running:
        yield running
        backend.closing.set()
        model.closing.set()


@pytest.fixture
def admin(server):
    return server.admin


@pytest.fixture
def console(server):
    with Console(server) as client:
        yield client


@pytest.fixture(scope="module")
def browser():
    """For one module at a time: its event loop would be in the way of async tests."""
    with chromium() as running:
        yield running


@pytest.fixture
def page(browser, server):
    """Signed in as an admin."""
    with watched_page(browser, server) as watched:
        yield watched
