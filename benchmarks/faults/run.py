"""Starts the servers and the customers, and injects faults while they talk."""

import itertools
import os
import random
import tempfile
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from benchmarks.faults.backend import TIMEOUT, Backend
from benchmarks.faults.clock import SITE, ServerClock
from benchmarks.faults.customer import Customer
from benchmarks.faults.fleet import Fleet
from benchmarks.faults.injector import MODEL_SETTINGS, Injector
from benchmarks.faults.model import Model, ModelServer
from benchmarks.faults.protections import SOURCE, copy_without
from benchmarks.faults.records import TOOLS, Records
from deskhand.base.jobs.periodic import INTERVAL_SECONDS
from tests.support.loopback import Loopback
from tests.support.postgres import SECRET_KEY
from tests.support.server import PATIENCE

AT_ONCE = 12  # conversations
# How each kind of fault is injected, and how many of them a run has by default.
FAULTS = {
    "kills": (Injector.kill, 30),
    "restores": (Injector.restore, 4),
    "full_disks": (Injector.fill_disk, 4),
    "outages": (Injector.stop_model, 6),
    "clock_jumps": (Injector.jump_clock, 6),
}
_PARAMETERS = [
    {"name": "ref", "type": "string", "description": "The reference", "required": True},
    {"name": "amount", "type": "number", "description": "How much", "required": True},
    {"name": "note", "type": "string", "description": "Anything else", "required": False},
]


def run(seed, writes, faults, cluster=None, without=None):
    """Return the records, and how many messages were acknowledged.

    `faults` says how many of each kind to inject. With a PostgreSQL `cluster`, two servers share
    it, and it crashes after every fifth kill. `without` names a protection that the servers lack.
    """
    records = Records()
    backend = Backend(seed, records)
    with (
        tempfile.TemporaryDirectory() as name,
        Loopback(backend) as api,
        ModelServer() as model,
    ):
        model.always(Model(seed, records))
        folder = Path(name)
        clock = ServerClock(folder / "clock")
        source = copy_without(without, folder / "source") if without else SOURCE.parent
        env = MODEL_SETTINGS | {
            "DESKHAND_DATA_DIR": folder / "data",
            "DESKHAND_DATABASE_URL": cluster.url if cluster else "",
            "DESKHAND_SECRET_KEY": SECRET_KEY,
            "DESKHAND_MODEL": "scripted",
            "DESKHAND_MODEL_URL": model.url,
            "DESKHAND_ALLOW_HOSTS": api.host,
            "FAULTS_CLOCK_FILE": clock.file,
            "PYTHONPATH": f"{SITE}{os.pathsep}{source}",
        }
        # A killed server's conversations stand still until the other takes them over.
        at_once = 4 * AT_ONCE if cluster else AT_ONCE
        with Fleet(env, 2 if cluster else 1) as fleet:
            fleet.start()
            assistant_id = _create_tools(fleet.admin, api.url)
            numbers, over = itertools.count(1), threading.Event()

            def customers():
                served = []
                try:
                    while not over.is_set():
                        customer = Customer(seed, next(numbers), fleet, backend, records)
                        served.append(customer.run(assistant_id, over))
                finally:
                    over.set()
                return served

            with ThreadPoolExecutor(at_once) as pool:
                crowds = [pool.submit(customers) for _ in range(at_once)]
                try:
                    targets = fleet, backend, model, clock, cluster
                    injector = Injector(random.Random(seed), *targets, folder, records)
                    for share, kind, n in _schedule(faults):
                        if _wait_for_writes(records, max(writes * share, records.writes + 3), over):
                            FAULTS[kind][0](injector, n)
                    _wait_for_writes(records, writes, over)
                finally:
                    over.set()
                served = [customer for each in crowds for customer in each.result()]
                list(pool.map(Customer.catch_up, served))
            time.sleep(INTERVAL_SECONDS + 2)  # a periodic task tells of requests that lapsed
            messages = sum(customer.check(clock) for customer in served)
        model.assert_done()
    return records, messages


def _create_tools(admin, url):
    admin.create(
        "/tools",
        title="Booking",
        slug="booking",
        description="Use to read a booking.",
        endpoint_url=f"{url}/booking",
        param_schema=_PARAMETERS[:1],
        timeout_seconds=TIMEOUT,
    )
    for slug, fields in TOOLS.items():
        admin.create(
            "/tools",
            title=slug.capitalize(),
            slug=slug,
            description=f"Use when a customer wants to {slug} something.",
            http_method="POST",
            endpoint_url=f"{url}/{slug}",
            param_schema=_PARAMETERS,
            timeout_seconds=TIMEOUT,
            **fields,
        )
    return admin.create("/assistants", name="Ada")["id"]


def _wait_for_writes(records, writes, over):
    """Return whether the backend got that many writes. Not if a customer's thread failed."""
    seen, since = records.writes, time.monotonic()
    while records.writes < writes and not over.wait(0.02):
        if records.writes > seen:
            seen, since = records.writes, time.monotonic()
        elif time.monotonic() - since > 4 * PATIENCE:
            raise TimeoutError(f"Nothing more is written after {seen} writes.")
    return not over.is_set()


def _schedule(faults):
    """Spread each kind evenly. Return the share of the writes, the kind and the number of each."""
    return sorted(
        ((n + 1) / (all + 1), kind, n) for kind, all in faults.items() for n in range(all)
    )
