"""How many threads a model should compute on."""

import os
from pathlib import Path

_MOST_THREADS = 16  # beyond this, memory is the limit


def model_threads(cgroup: Path = Path("/sys/fs/cgroup")) -> int:
    """Threads wait for each other at every step, so one too many is far worse than one too few."""
    affinity = getattr(os, "sched_getaffinity", None)
    cpus = len(affinity(0)) if affinity else os.cpu_count() or 1
    cores = cpus if cpus <= 4 else max(4, cpus // 2)  # the rest are often hyperthreads
    return min(cores, _quota(cgroup) or cores, _MOST_THREADS)


def _quota(cgroup: Path) -> int | None:
    """A container sees all of its host's CPUs, whatever its share of them."""
    for names in (["cpu.max"], ["cpu/cpu.cfs_quota_us", "cpu/cpu.cfs_period_us"]):
        try:
            quota, period = map(int, " ".join((cgroup / n).read_text() for n in names).split())
        except (OSError, ValueError):  # no such file, or "max"
            continue
        if quota > 0:
            return max(1, quota // period)
    return None
