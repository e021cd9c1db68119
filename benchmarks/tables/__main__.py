"""How often the first hit has a table's cell with the right value under the right labels.

    python -m benchmarks.tables [--misses] [NAME ...]

Each format gets a library of its own with the same tables. Where Chromium or LibreOffice is
installed, their files are measured too. DESKHAND_EMBEDDER chooses the embedder.
"""

import argparse
import asyncio
import random
import shutil
import subprocess
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.search_library import temporary_library
from benchmarks.tables.samples import samples
from deskhand.base.errors import CallerError
from deskhand.base.settings import load_settings
from deskhand.knowledge.readers import read_document
from deskhand.llm.embedding import open_embedder
from tests.support.tables import WRITERS, as_docx, as_html, as_xlsx

_QUESTIONS_PER_TABLE = 40
_RULES = "table { border-collapse: collapse } td, th { border: 1px solid; padding: 4px 8px }"
_NO_RULES = "td, th { padding: 4px 14px }"


@dataclass
class Question:
    text: str
    keys: list[str]
    labels: list[str]
    value: str

    def is_answered_by(self, passage):
        """Return whether the key's rows have this value under these labels, and no other value."""
        values = set()
        for line in passage.splitlines():
            cells = [cell.rpartition(": ")[::2] for cell in line.split(" | ")]
            if [value for _, value in cells[: len(self.keys)]] == self.keys:
                values |= {value for label, value in cells if label.split(" – ") == self.labels}
        return values == {self.value}


def questions(sample):
    table, found = sample.table, []
    for row in range(table.header_rows, len(table.rows)):
        keys = [table.value(row, column) for column in range(sample.keys)]
        for column in range(sample.keys, len(table.rows[0])):
            labels = list(
                dict.fromkeys(table.value(top, column) for top in range(table.header_rows))
            )
            text = sample.question.format(row=" ".join(keys), column=" ".join(labels).lower())
            if value := table.value(row, column):
                found.append(Question(text, keys, labels, value))
    return random.Random(0).sample(found, min(len(found), _QUESTIONS_PER_TABLE))


def by_libreoffice(write, source, target, table):
    with TemporaryDirectory() as folder:
        file = Path(folder, f"table.{source}")
        file.write_bytes(write(table))
        profile = f"-env:UserInstallation={Path(folder, 'profile').as_uri()}"
        command = ["soffice", profile, "--headless", "--convert-to", target, "--outdir", folder]
        subprocess.run([*command, file], check=True, capture_output=True)
        return file.with_suffix(f".{target}").read_bytes()


def by_chromium(program, style, table):
    with TemporaryDirectory() as folder:
        page, pdf = Path(folder, "table.html"), Path(folder, "table.pdf")
        page.write_bytes(as_html(table, style))
        # It opens only our own page, and its sandbox does not start as root.
        flags = ["--headless", "--no-sandbox", "--disable-background-networking"]
        command = [program, *flags, f"--user-data-dir={folder}", f"--print-to-pdf={pdf}"]
        subprocess.run([*command, page.as_uri()], check=True, capture_output=True)
        return pdf.read_bytes()


def writers():
    found = dict(WRITERS)
    if chromium := shutil.which("chromium-headless-shell") or shutil.which("chromium"):
        found["chromium-ruled.pdf"] = partial(by_chromium, chromium, _RULES)
        found["chromium-borderless.pdf"] = partial(by_chromium, chromium, _NO_RULES)
    if shutil.which("soffice"):
        found["libreoffice-ruled.pdf"] = partial(by_libreoffice, as_docx, "docx", "pdf")
        found["libreoffice.xls"] = partial(by_libreoffice, as_xlsx, "xlsx", "xls")
        found["libreoffice.ods"] = partial(by_libreoffice, as_xlsx, "xlsx", "ods")
    return found


async def measure(name, write, embedder, show_misses):
    asked = read = first = 0
    with temporary_library(embedder) as library:
        texts = []
        for sample in samples():
            try:
                sections = (await read_document(write(sample.table), name)).sections
            except CallerError:
                sections = []
            await library.add("", sections)
            texts.append("\n".join(section.text for section in sections))
        for sample, text in zip(samples(), texts, strict=True):
            for question in questions(sample):
                hits = await library.search(question.text, limit=1)
                is_read = question.is_answered_by(text)
                is_first = bool(hits) and question.is_answered_by(hits[0].text)
                asked, read, first = asked + 1, read + is_read, first + is_first
                if show_misses and not is_first:
                    print(f"  {'not first' if is_read else 'misread'}: {question.text}")
    print(f"{name:24} {asked} cells, read {read / asked:.3f}, in the first hit {first / asked:.3f}")


async def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help="parts of the formats' names; by default all")
    parser.add_argument("--misses", action="store_true", help="list the questions that fail")
    arguments, embedder = parser.parse_args(), open_embedder(load_settings())
    try:
        for name, write in writers().items():
            if any(part in name for part in arguments.names or [""]):
                await measure(name, write, embedder, arguments.misses)
    finally:
        if embedder:
            await embedder.aclose()


if __name__ == "__main__":
    asyncio.run(main())
