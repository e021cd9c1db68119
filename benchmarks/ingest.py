"""Do the time and memory of an ingest grow linearly with a PDF's pages and a sheet's rows?

Run `python -m benchmarks.ingest [pdf|csv|xlsx ...]` from the repository's root, on Linux. The
embedder is a cheap stand-in on loopback, so that a real one's time, which is constant for a chunk,
hides nothing.
"""

import csv
import io
import random
import re
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import xlsxwriter

from tests.support.documents import pdf
from tests.support.embedder import ScriptedEmbedder
from tests.support.knowledge import upload
from tests.support.process import ServerProcess

HEADER = ["Article", "Name", "Colour", "Price", "Delivery fee", "Stock"]


def manual(pages):
    rng = random.Random(pages)
    words = ["".join(rng.choices("aeioubdklmnrst", k=rng.randint(3, 9))) for _ in range(5000)]

    def page(number):
        lines = (" ".join(rng.choices(words, k=10)) + "." for _ in range(35))
        return "\n".join((f"# Chapter {number}", *lines))

    return pdf([page(number) for number in range(pages)])


def price_list(rows):
    rng = random.Random(rows)
    yield HEADER
    for number in range(rows):
        name = "".join(rng.choices("aeioubdklmnrst", k=8)) + " lamp"
        colour, fee = rng.choice(["black", "white", "brass"]), rng.choice([None, 4.5, 6.9])
        yield [f"L-{number}", name, colour, rng.randint(900, 90_000) / 100, fee, rng.randint(0, 99)]


def as_csv(rows):
    file = io.StringIO()
    csv.writer(file).writerows(price_list(rows))
    return file.getvalue().encode()


def as_xlsx(rows):
    file = io.BytesIO()
    with xlsxwriter.Workbook(file) as book:
        sheet = book.add_worksheet()
        for number, row in enumerate(price_list(rows)):
            sheet.write_row(number, 0, row)
    return file.getvalue()


FILES = {
    "pdf": (manual, "pages", (100, 1000)),
    "csv": (as_csv, "rows", (10_000, 100_000)),
    "xlsx": (as_xlsx, "rows", (10_000, 100_000)),
}


def megabytes(pid):
    """Return a process's resident memory, with the child processes that read files."""
    total = 0
    with suppress(OSError):
        if found := re.search(r"VmRSS:\s+(\d+)", Path(f"/proc/{pid}/status").read_text()):
            total += int(found[1]) / 1024
        for children in Path(f"/proc/{pid}/task").glob("*/children"):
            total += sum(map(megabytes, children.read_text().split()))
    return total


def measure(name, content):
    """Return the seconds, the peak memory above the idle server's, and the slowest answer."""
    with tempfile.TemporaryDirectory() as folder, ScriptedEmbedder() as embedder:
        settings = {"data_dir": folder, "model": "unused", "model_url": embedder.url}
        settings |= embedder.settings
        with ServerProcess({f"DESKHAND_{k.upper()}": v for k, v in settings.items()}) as server:
            admin, pid = server.init(), server._process.pid
            upload(admin, "warm-up.pdf", manual(1))
            idle, peak, slowest, start = megabytes(pid), 0, 0, time.perf_counter()
            document = admin.post("/knowledge", files={"file": (name, content)}).json()
            while document["status"] == "pending":
                time.sleep(0.05)
                peak = max(peak, megabytes(pid))
                response = admin.get(f"/knowledge/{document['id']}")
                document = response.json()
                slowest = max(slowest, response.elapsed.total_seconds())
            assert document["status"] == "ready", document["error"]
            return time.perf_counter() - start, peak - idle, slowest


def main():
    for suffix in sys.argv[1:] or FILES:
        write, unit, sizes = FILES[suffix]
        results = [measure(f"file.{suffix}", write(size)) for size in sizes]
        for size, (seconds, memory, slowest) in zip(sizes, results, strict=True):
            print(
                f"{suffix:4} {size:7,} {unit:5} {seconds:6.1f} s {memory:5.0f} MB"
                f"  slowest answer {slowest:.2f} s"
            )
        times, memories, _ = (last / first for first, last in zip(*results, strict=True))
        print(f"10 times the {unit}: {times:.1f} times the time, {memories:.1f} the memory")


if __name__ == "__main__":
    main()
