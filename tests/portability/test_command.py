import os
import subprocess
import sys


def test_the_command_reads_standard_input_and_a_key_from_the_environment(
    server, admin, backend, tmp_path
):
    settings = {"DESKHAND_DATA_DIR": str(tmp_path / "data"), "DESKHAND_ALLOW_HOSTS": backend.host}
    done = subprocess.run(
        [sys.executable, "-m", "deskhand", "import", "-", "--credentials-env", "SHOP_KEY"],
        input=f"curl {backend.url}/orders -H 'Authorization: Bearer <token>'",
        env=os.environ | settings | {"SHOP_KEY": "k3y"},
        capture_output=True,
        text=True,
        check=True,
    )
    assert "Imported: 1" in done.stdout
    assert "k3y" not in done.stdout
    (tool,) = admin.items("/tools")
    assert (tool["auth_config"], tool["enabled"]) == ({"token": "k3y"}, True)
