import io
import zipfile

import docx
import pytest

from deskhand.base.file_types import identify_file, safe_name
from tests.support.files import PDF, picture

WORD = "application/vnd.openxmlformats-officedocument.wordprocessingml.document"
HEIC = b"\0\0\0\x24ftypheic\0\0\0\0mif1MiPrmiafMiHBheic\0\0\x0fmeta"  # its first box


def word_file():
    docx.Document().save(data := io.BytesIO())
    return data.getvalue()


def zipped():
    with zipfile.ZipFile(data := io.BytesIO(), "w") as archive:
        archive.writestr("customXml/item1.xml", "<a/>")
    return data.getvalue()


def test_the_bytes_decide_the_type():
    for name, content, expected in [
        ("photo.png", picture("JPEG"), "image/jpeg"),
        ("screenshot", picture("PNG"), "image/png"),
        ("a.pdf", picture("WEBP"), "image/webp"),
        ("a.pdf", picture("JPEG", comment=b"%PDF-"), "image/jpeg"),
        ("IMG_0001.HEIC", HEIC, "image/heic"),
        ("HDR.heic", HEIC.replace(b"heic", b"heix"), "image/heic"),
        ("scan.txt", PDF, "application/pdf"),
        ("scan.PDF", b"\xef\xbb\xbf\r\n" + PDF, "application/pdf"),
        ("letter", word_file(), WORD),
        ("letter.docx", zipped(), WORD),
        ("photos.png", zipped(), "application/zip"),
        ("old.doc", b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + bytes(600), "application/msword"),
        ("page.png", b"<html><script>alert(1)</script>", "text/plain"),
        ("logo.png", b'<svg xmlns="http://www.w3.org/2000/svg"/>', "text/plain"),
        ("note.txt", b"GIFT VOUCHER", "text/plain"),
        ("cars.csv", "BMW;Größe".encode("cp1252"), "text/csv"),
        ("cars.csv", "BMW\tGröße".encode("utf-16"), "text/csv"),
        ("cars.csv", b"Audi\0\0;4", "text/csv"),
        ("nothing.txt", b"", "text/plain"),
        ("photo.jpg", b"\0\1\2", "application/octet-stream"),
    ]:
        assert identify_file(content, name).content_type == expected, name


@pytest.mark.parametrize(
    ("sent", "kept"),
    [
        ("Рахунок №7 (копія).pdf", "Рахунок №7 (копія).pdf"),
        ("Gro\u0308ße.jpg", "Größe.jpg"),
        ("Screenshot at 9.41\u202fAM.png", "Screenshot at 9.41 AM.png"),
        ("می\u200cخواهم.pdf", "می\u200cخواهم.pdf"),
        ("../../etc/passwd", "passwd"),
        ("C:\\Users\\Anna\\bill.pdf", "bill.pdf"),
        ('say "hi"\r\n\0now?.txt', "say 'hi' now_.txt"),
        ("%22hi%22%0D%0A100%.txt", "'hi' 100%.txt"),
        ("photo\u202egpj.exe", "photogpj.exe"),
        ("я" * 300 + ".pdf", "я" * 98 + ".pdf"),
    ],
)
def test_a_name_stays_readable_and_becomes_harmless(sent, kept):
    assert safe_name(sent) == kept


def test_a_file_without_a_name_gets_one():
    assert [identify_file(each, "..").name for each in (picture(), b"\0")] == ["file.jpg", "file"]
