import io
import subprocess
import sys
import zipfile

import pytest

from deskhand.base.errors import Invalid, TooLarge
from deskhand.knowledge.readers import MAX_FILE_BYTES, check_readable, read_document
from deskhand.knowledge.readers.formats import FileFormat
from deskhand.knowledge.readers.isolation import read_in_child
from tests.support.documents import docx, pdf, png

OFFICE_97 = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"
LOCK = b"/Encrypt<</Filter/Standard/V 1/R 2/P -4/O<%s>/U<%s>>>/Root" % (b"ab" * 32, b"cd" * 32)
REFUSED = {
    "empty.txt": (b"", "empty"),
    "blank.md": (b" \n", "no text"),
    "binary.txt": (bytes(range(256)), "not text"),
    "cyrillic.txt": ("Доставка триває три дні.".encode("cp1251"), "Save it as UTF-8"),
    "logo.SVG": (b"<svg/>", "SVG"),
    "slides.key": (b"slides", "kind of file"),
    "renamed.pdf": (b"hello", "only renamed"),
    "old.doc": (OFFICE_97, "old Office"),
    "locked.docx": (OFFICE_97 + "EncryptedPackage".encode("utf-16-le"), "encrypted"),
    "cut.docx": (docx("Hello")[:900], "damaged"),
    "cut.png": (png()[:50], "damaged"),
    "cut.pdf": (pdf(["Hello"])[:60], "damaged"),
    "scan.pdf": (pdf([""]), "scanned"),
    "locked.pdf": (pdf(["Hello"]).replace(b"/Root", LOCK), "encrypted"),
}


@pytest.mark.parametrize("name", REFUSED)
async def test_a_refusal_names_the_cause(name):
    data, cause = REFUSED[name]
    with pytest.raises(Invalid, match=cause):
        await read_document(data, name)


def test_a_file_over_the_limit_is_refused_at_upload():
    with pytest.raises(TooLarge, match="50 MB"):
        check_readable(bytes(MAX_FILE_BYTES + 1), "a.txt", None)


def test_a_file_that_is_huge_when_unpacked_is_refused_at_upload():
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        archive.writestr("word/document.xml", "")
        archive.infolist()[0].file_size = 2**30
    with pytest.raises(TooLarge, match="Unpacked"):
        check_readable(file.getvalue(), "a.docx", None)


async def test_a_reader_that_runs_out_of_time_is_stopped():
    with pytest.raises(TooLarge, match="takes longer"):
        await read_in_child(FileFormat.PDF, pdf(["Hello"]), None, seconds=0.001)


def test_the_server_does_not_load_the_parsers():
    script = "import sys, deskhand.knowledge.readers; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert not {"pypdfium2", "docx", "openpyxl", "trafilatura", "lxml", "PIL"} & set(loaded)
