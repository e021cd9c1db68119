import pytest


@pytest.fixture
def send(admin, backend):
    """Calls a candidate through the connection test, and gives what the backend got."""

    def run(candidate, **arguments):
        body = {"tool": candidate.values, "arguments": arguments}
        report = admin.post("/tools/test", json=body).json()
        assert report.get("ok"), report
        return backend.requests[-1]

    return run
