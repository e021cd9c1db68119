import httpx2
import pytest

TOKEN = "the token of prometheus"


@pytest.fixture
def server_settings():
    return {"metrics_token": TOKEN}


def test_metrics_need_their_own_token(server, admin):
    def read(token):
        return httpx2.get(f"{server.url}/metrics", headers={"Authorization": f"Bearer {token}"})

    assert read(admin.token).status_code == 401
    assert "deskhand_turn_seconds_count" in read(TOKEN).text
    assert httpx2.get(f"{server.url}/readyz").status_code == 200
