import pytest

from tests.support.tool_editor import fields_in


@pytest.fixture
def make(admin, backend):
    """Makes tool 1, then tool 2, and so on."""
    usual = {"title": "Orders", "description": "Finds an order.", "endpoint_url": backend.url}
    return lambda **fields: admin.create("/tools", **usual | fields)


@pytest.fixture
def form(console):
    return lambda tool="1": fields_in(console.text(f"/tools/{tool}"))
