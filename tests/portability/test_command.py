import pytest

from tests.support.process import run_deskhand

pytestmark = pytest.mark.slow


def test_the_command_reads_standard_input_and_a_key_from_the_environment(server, admin, backend):
    done = run_deskhand(
        *("import", "-", "--credentials-env", "SHOP_KEY"),
        input=f"curl {backend.url}/orders -H 'Authorization: Bearer <token>'",
        env=server.env | {"DESKHAND_ALLOW_HOSTS": backend.host, "SHOP_KEY": "k3y"},
    )
    assert "Imported: 1" in done.stdout
    assert "k3y" not in done.stdout
    (tool,) = admin.items("/tools")
    assert (tool["auth_config"], tool["enabled"]) == ({"token": "k3y"}, True)
