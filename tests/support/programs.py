"""Starts other people's servers from the PATH, for the length of a test."""

import os
import shutil
import socket
import subprocess
from contextlib import contextmanager

from tests.support.server import PATIENCE, eventually


def free_ports(count, host="127.0.0.1"):
    probes = [socket.create_server((host, 0)) for _ in range(count)]
    ports = [probe.getsockname()[1] for probe in probes]
    for probe in probes:
        probe.close()
    return ports


def find_program(name, how_to_install):
    program = shutil.which(name)
    assert program, f"Put {name} on the PATH. To install it: {how_to_install}"
    return program


@contextmanager
def running(command, folder, *addresses, env=None):
    """Run a server in `folder`, from when it listens at all addresses. It gets our PATH."""
    log = folder / "output.log"
    with log.open("wb") as output:
        process = subprocess.Popen(
            command,
            cwd=folder,
            env={"PATH": os.environ["PATH"], "HOME": str(folder), **(env or {})},
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=subprocess.STDOUT,
        )

    def listens(address):
        assert process.poll() is None, f"{command[0]} ended:\n{log.read_text()}"
        with socket.socket() as probe:
            return probe.connect_ex(address) == 0

    try:
        eventually(lambda: all(map(listens, addresses)))
        yield process
    finally:
        process.kill()
        process.wait(PATIENCE)
