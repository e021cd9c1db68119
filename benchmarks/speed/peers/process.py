"""Makes the peers' own environment, and runs one of them in it."""

import asyncio
import os
import subprocess
import venv
from contextlib import asynccontextmanager
from pathlib import Path

_REQUIREMENTS = Path(__file__).with_name("requirements.txt")
_ENVIRONMENT = Path(__file__).parents[3] / "build" / "peers"
_PYTHON = _ENVIRONMENT / "bin" / "python"
_NO_TELEMETRY = {"AGNO_TELEMETRY": "false", "LANGSMITH_TRACING": "false"}


def install():
    stamp, wanted = _ENVIRONMENT / "installed.txt", _REQUIREMENTS.read_text()
    if not (stamp.exists() and stamp.read_text() == wanted):
        print(f"Installing the peers into {_ENVIRONMENT}.", flush=True)
        venv.create(_ENVIRONMENT, clear=True, with_pip=True)
        subprocess.run([_PYTHON, "-m", "pip", "install", "-q", "-r", _REQUIREMENTS], check=True)
        stamp.write_text(wanted)


@asynccontextmanager
async def peer(name, upstream, *options):
    """Start a peer. Yield a function that has it take turns and returns their CPU seconds."""
    process = await asyncio.create_subprocess_exec(
        *(_PYTHON, "-m", "benchmarks.speed.peers", name, upstream, *options),
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        env=os.environ | _NO_TELEMETRY,
    )

    async def cost(turns, at_once):
        process.stdin.write(f"{turns} {at_once}\n".encode())
        return float(await process.stdout.readline())

    try:
        yield cost
    finally:
        process.stdin.close()
        await process.wait()
