"""A throw-away PostgreSQL, from DESKHAND_TEST_POSTGRES_BIN or the PATH. It needs pgvector.

`python -m tests.support.cluster COMMAND...` runs a command with DESKHAND_TEST_POSTGRES naming one.
"""

import os
import shutil
import socket
import subprocess
import sys
import tempfile
from pathlib import Path


class Cluster:
    def __init__(self, *, durable=True):
        initdb = shutil.which("initdb", path=os.environ.get("DESKHAND_TEST_POSTGRES_BIN"))
        assert initdb, "Install PostgreSQL with pgvector, and put its programs on the PATH."
        self._programs = Path(initdb).parent
        self._user = "nobody" if os.geteuid() == 0 else None  # it refuses to run as root
        with socket.create_server(("127.0.0.1", 0)) as probe:
            port = probe.getsockname()[1]
        self.url = f"postgresql://deskhand@127.0.0.1:{port}/postgres"
        self._options = f"-p {port} -h 127.0.0.1 -k '' -N 300 {'' if durable else '-F'}"

    def __enter__(self):
        self._folder = Path(tempfile.mkdtemp(prefix="deskhand-postgres-"))
        if self._user:
            shutil.chown(self._folder, self._user)
        self._run("initdb", "-U", "deskhand", "-A", "trust", "-E", "UTF8", "--locale=C.UTF-8", "-N")
        self.start()
        return self

    def __exit__(self, *_):
        self.stop()
        shutil.rmtree(self._folder)

    def start(self):
        self._run("pg_ctl", "start", "-w", "-l", self._folder / "log", "-o", self._options)

    def stop(self):
        """Stop PostgreSQL at once, as a crash would."""
        self._run("pg_ctl", "stop", "-w", "-m", "immediate")

    def _run(self, program, *arguments):
        command = [self._programs / program, "-D", self._folder / "data", *arguments]
        subprocess.run(
            command, check=True, user=self._user, cwd=self._folder, stdout=subprocess.DEVNULL
        )


if __name__ == "__main__":
    with Cluster(durable=False) as cluster:
        env = os.environ | {"DESKHAND_TEST_POSTGRES": cluster.url}
        sys.exit(subprocess.call(sys.argv[1:], env=env))
