import hmac
import json
from datetime import UTC, datetime, timedelta

import httpx2
import pytest
import time_machine

from deskhand.demo.launcher import listen
from deskhand.demo.servers import DemoBackend


@pytest.fixture
def shop():
    return DemoBackend()


@pytest.fixture
async def client(shop):
    async with (
        listen(shop.application()) as host,
        httpx2.AsyncClient(base_url=f"http://{host}", verify=False) as client,
    ):
        yield client


def reservation(shop, days=1, guests=2):
    time = (datetime.now(UTC) + timedelta(days=days)).isoformat()
    body = json.dumps({"time": time, "guests": guests, "phone": "1"}).encode()
    signature = hmac.digest(shop.secret.encode(), body, "sha256").hex()
    headers = {"Authorization": f"Basic {shop.secret}", "X-Signature": f"sha256={signature}"}
    return {"url": "/reservations", "content": body, "headers": headers}


@pytest.mark.parametrize("path", ["/warranties/SN-48213", "/service-areas", "/customers"])
async def test_a_lookup_needs_credentials(client, path):
    assert (await client.get(path)).status_code == 401


@pytest.mark.parametrize("header", ["Authorization", "X-Signature"])
async def test_a_reservation_needs_both_the_secret_and_the_signature(shop, client, header):
    request = reservation(shop)
    request["headers"][header] += "0"
    assert (await client.post(**request)).status_code == 401


async def test_a_repeated_key_books_once(shop, client):
    request, numbers = reservation(shop), []
    for key in ("a", "a", "b"):
        request["headers"]["Idempotency-Key"] = key
        numbers.append((await client.post(**request)).json()["result"].split()[-1])
    assert numbers == ["1001.", "1001.", "1002."]


@pytest.mark.parametrize(
    ("wish", "cause"), [({"days": -1}, "in the future"), ({"guests": 9}, "seats 8")]
)
async def test_an_impossible_reservation_is_explained(shop, client, wish, cause):
    response = await client.post(**reservation(shop, **wish))
    assert response.is_client_error
    assert cause in response.json()["error"]


async def test_the_warranty_is_counted_from_today(shop, client):
    with time_machine.travel(datetime(2040, 1, 1, 12, tzinfo=UTC)):
        headers = {"Authorization": f"Bearer {shop.token}"}
        found = (await client.get("/warranties/SN-48213", headers=headers)).json()
    assert (found["covered"], found["ends_on"]) == (True, "2041-02-16")
