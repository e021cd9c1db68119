"""The built wheel holds all that Deskhand needs. Its dependencies are this environment's."""

import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.process import environment
from tests.support.scripted import call, calls, says

CHECKOUT = Path(__file__).parents[1]


@pytest.mark.full
def test_the_demo_runs_from_a_wheel_installed_outside_the_checkout(tmp_path, model):
    site = tmp_path / "site"
    env = {"PYTHONPATH": site, "DESKHAND_MODEL": "scripted", "DESKHAND_MODEL_URL": model.url}

    def run(*command):
        done = subprocess.run(
            command, cwd=tmp_path, env=environment(env), capture_output=True, encoding="utf-8"
        )
        assert done.returncode == 0, done.stderr
        return done.stdout

    pip = (sys.executable, "-m", "pip")
    pinned = ("--no-deps", "--constraint", CHECKOUT / "constraints.txt")
    run(*pip, "wheel", "--no-deps", "--wheel-dir", tmp_path, CHECKOUT)
    run(*pip, "install", *pinned, "--target", site, *tmp_path.glob("deskhand-*.whl"))
    imported = run(sys.executable, "-c", "import deskhand; print(deskhand.__file__)")
    assert Path(imported.strip()).is_relative_to(site)

    model.will(calls(call("custom_warranty_lookup", {"serial_number": "SN-48213"})), says("It is."))
    printed = run(site / "bin" / "deskhand", "demo", "--ask", "Is SN-48213 still under warranty?")
    assert "SN-48213 is still under warranty, until" in printed
    assert printed.endswith("Kestrel: It is.\n")
