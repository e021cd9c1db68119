import io
import subprocess
import sys
import zipfile

import pytest
import xlwt

from deskhand.base.errors import Invalid, TooLarge
from deskhand.knowledge.readers import MAX_FILE_BYTES, check_readable, read_document
from deskhand.knowledge.readers.formats import FileFormat
from deskhand.knowledge.readers.interface import Origin
from deskhand.knowledge.readers.isolation import read_in_child
from tests.support.documents import docx, pdf, png, saved, xlsx
from tests.support.office import archive, edited

OFFICE_97 = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"
LOCK = b"/Encrypt<</Filter/Standard/V 1/R 2/P -4/O<%s>/U<%s>>>/Root" % (b"ab" * 32, b"cd" * 32)
OPEN_DOCUMENT = "application/vnd.oasis.opendocument."
LOCKED_ODS = {
    "mimetype": OPEN_DOCUMENT + "spreadsheet",
    "META-INF/manifest.xml": "<manifest:encryption-data/>",
}


def locked_xls():
    book = xlwt.Workbook()
    book.add_sheet("Prices")
    # The record after the first becomes FILEPASS, which announces the encryption.
    return saved(book).replace(b"\xe1\x00\x02\x00\xb0\x04", b"\x2f\x00\x02\x00\x00\x00")


REFUSED = {
    "empty.txt": (b"", "empty"),
    "blank.md": (b" \n", "no text"),
    "binary.txt": (bytes(range(256)), "not text"),
    "logo.SVG": (b"<svg/>", "SVG"),
    "slides.key": (b"slides", "kind of file"),
    "renamed.pdf": (b"hello", "only renamed"),
    "old.doc": (OFFICE_97, "old Office"),
    "locked.docx": (OFFICE_97 + "EncryptedPackage".encode("utf-16-le"), "encrypted"),
    "locked.xls": (locked_xls(), "without a password"),
    "locked.ods": (archive(LOCKED_ODS), "without a password"),
    "text.odt": (archive({"mimetype": OPEN_DOCUMENT + "text"}), "ODT .* as DOCX"),
    "slides.odp": (archive({"mimetype": OPEN_DOCUMENT + "presentation"}), "ODP .* as PPTX"),
    "binary.xlsb": (archive({"xl/workbook.bin": ""}), "XLSB .* as XLSX"),
    "apple.numbers": (archive({"Index/Document.iwa": ""}), "Numbers .* as XLSX"),
    "web.xls": (b"MIME-Version: 1.0", "MHTML .* as XLSX"),
    "photos.zip": (archive({"a.txt": "a"}), "kind of file"),
    "renamed.pptx": (b"hello", "only renamed"),
    "broken.xlsx": (edited(xlsx([["Tea"]]), lambda xml: xml.replace("</row>", "")), "damaged"),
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
        await read_in_child(FileFormat.PDF, pdf(["Hello"]), Origin(), seconds=0.001)


def test_the_server_does_not_load_the_parsers():
    script = "import sys, deskhand.knowledge.readers; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert not {"pypdfium2", "xlrd", "trafilatura", "lxml", "PIL"} & set(loaded)
