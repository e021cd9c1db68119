"""Do the time and memory of an ingest grow linearly from 100 to 1,000 PDF pages?

Run `python -m benchmarks.ingest` from the repository's root, on Linux. The embedder is a cheap
stand-in on loopback, so that a real one's time, which is constant for a chunk, hides nothing.
"""

import random
import re
import tempfile
import time
from contextlib import suppress
from pathlib import Path

from tests.support.documents import pdf
from tests.support.embedder import ScriptedEmbedder
from tests.support.knowledge import upload
from tests.support.process import ServerProcess

SIZES = (100, 300, 1000)


def manual(pages):
    rng = random.Random(pages)
    words = ["".join(rng.choices("aeioubdklmnrst", k=rng.randint(3, 9))) for _ in range(5000)]

    def page(number):
        lines = (" ".join(rng.choices(words, k=10)) + "." for _ in range(35))
        return "\n".join((f"# Chapter {number}", *lines))

    return pdf([page(number) for number in range(pages)])


def megabytes(pid):
    """Return a process's resident memory, with the child processes that read files."""
    total = 0
    with suppress(OSError):
        if found := re.search(r"VmRSS:\s+(\d+)", Path(f"/proc/{pid}/status").read_text()):
            total += int(found[1]) / 1024
        for children in Path(f"/proc/{pid}/task").glob("*/children"):
            total += sum(map(megabytes, children.read_text().split()))
    return total


def measure(pages):
    """Return the seconds, the peak memory above the idle server's, and the slowest answer."""
    content = manual(pages)
    with tempfile.TemporaryDirectory() as folder, ScriptedEmbedder() as embedder:
        settings = {"data_dir": folder, "model": "unused", "model_url": embedder.url}
        settings |= embedder.settings
        with ServerProcess({f"DESKHAND_{k.upper()}": v for k, v in settings.items()}) as server:
            admin, pid = server.init(), server._process.pid
            upload(admin, "warm-up.pdf", manual(1))
            idle, peak, slowest, start = megabytes(pid), 0, 0, time.perf_counter()
            document = admin.post("/knowledge", files={"file": ("manual.pdf", content)}).json()
            while document["status"] == "pending":
                time.sleep(0.05)
                peak = max(peak, megabytes(pid))
                response = admin.get(f"/knowledge/{document['id']}")
                document = response.json()
                slowest = max(slowest, response.elapsed.total_seconds())
            assert document["status"] == "ready", document["error"]
            return time.perf_counter() - start, peak - idle, slowest


def main():
    results = []
    for pages in SIZES:
        seconds, memory, slowest = measure(pages)
        results.append((seconds, memory))
        print(f"{pages:5} pages {seconds:6.1f} s {memory:5.0f} MB  slowest answer {slowest:.2f} s")
    growth = SIZES[-1] / SIZES[0]
    ratios = [last / first for first, last in zip(results[0], results[-1], strict=True)]
    print(
        f"{growth:.0f} times the pages: {ratios[0]:.1f} times the time, {ratios[1]:.1f} the memory"
    )


if __name__ == "__main__":
    main()
