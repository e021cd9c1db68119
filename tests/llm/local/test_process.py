import os
import signal

import pytest

from deskhand.base.errors import UpstreamError
from deskhand.llm.local.process import WorkerProcess, model_threads
from tests.llm.local.tiny import gguf_file


@pytest.mark.parametrize("quota", ["150000 100000", "20000 100000"])
def test_a_containers_share_limits_the_threads(tmp_path, quota):
    (tmp_path / "cpu.max").write_text(quota)
    assert model_threads(tmp_path) == 1


def test_an_unlimited_container_uses_the_machines_cpus(tmp_path):
    (tmp_path / "cpu.max").write_text("max 100000\n")
    assert model_threads(tmp_path) == model_threads(tmp_path / "absent")


@pytest.mark.slow
async def test_a_worker_that_is_stuck_is_ended(tmp_path):
    worker = WorkerProcess(gguf_file(tmp_path), 512, stuck_seconds=0.2)
    await worker.start()
    os.kill(worker._child.pid, signal.SIGSTOP)
    with pytest.raises(UpstreamError, match="stopped") as failure:
        await anext(worker.ask({"messages": [{"role": "user", "content": "?"}]}))
    assert not (failure.value.permanent or worker.alive)
