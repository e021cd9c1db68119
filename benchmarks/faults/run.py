"""Starts the servers and the customers, and kills servers while they talk."""

import itertools
import random
import tempfile
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from benchmarks.faults.backend import TIMEOUT, Backend
from benchmarks.faults.customer import Customer
from benchmarks.faults.fleet import Fleet
from benchmarks.faults.model import Model, ModelServer
from benchmarks.faults.protections import copy_without
from benchmarks.faults.records import TOOLS, Records
from deskhand.base.jobs.periodic import INTERVAL_SECONDS
from tests.support.loopback import Loopback
from tests.support.postgres import SECRET_KEY
from tests.support.server import PATIENCE

AT_ONCE = 12  # conversations
_PARAMETERS = [
    {"name": "ref", "type": "string", "description": "The reference", "required": True},
    {"name": "amount", "type": "number", "description": "How much", "required": True},
    {"name": "note", "type": "string", "description": "Anything else", "required": False},
]


def run(seed, writes, kills, cluster=None, without=None):
    """Return the records, and how many messages were acknowledged.

    With a PostgreSQL `cluster`, two servers share it, and it crashes after every fifth kill.
    `without` names a protection that the servers lack.
    """
    records = Records()
    backend = Backend(seed, records)
    with (
        tempfile.TemporaryDirectory() as folder,
        Loopback(backend) as api,
        ModelServer() as model,
    ):
        model.always(Model(seed, records))
        env = {
            "DESKHAND_DATA_DIR": folder,
            "DESKHAND_DATABASE_URL": "",
            "DESKHAND_MODEL": "scripted",
            "DESKHAND_MODEL_URL": model.url,
            "DESKHAND_ALLOW_HOSTS": api.host,
        }
        if without:
            env["PYTHONPATH"] = copy_without(without, Path(folder) / "source")
        if cluster:
            env |= {"DESKHAND_DATABASE_URL": cluster.url, "DESKHAND_SECRET_KEY": SECRET_KEY}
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
                    rng = random.Random(seed)
                    for n in range(1, kills + 1):
                        if _wait_for_writes(records, writes * n // (kills + 1), over):
                            _kill(rng, fleet, backend, records, aimed=n % 2 == 1)
                            if cluster and n % 5 == 1:
                                cluster.stop()
                                cluster.start()
                                records.happened("database crashed and restarted")
                    _wait_for_writes(records, writes, over)
                finally:
                    over.set()
            time.sleep(
                INTERVAL_SECONDS + 2
            )  # a periodic task tells of the last requests that lapsed
            messages = sum(customer.check() for each in crowds for customer in each.result())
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


def _kill(rng, fleet, backend, records, aimed):
    """Kill a server. An aimed kill waits until the backend holds an unanswered write."""
    server = rng.choice(fleet.servers)
    time.sleep(rng.uniform(0, 0.2))
    if aimed:
        backend.flowing.clear()
        deadline = time.monotonic() + PATIENCE
        while not backend.in_flight and time.monotonic() < deadline:
            time.sleep(0.005)
    hit = backend.in_flight
    server.kill()
    backend.flowing.set()
    records.happened("kill -9")
    if hit:
        records.happened("kill -9 with a write in flight")
    server.start()
