import io

import pypdfium2 as pdfium
import pytest
from PIL import Image

from tests.support import documents
from tests.support.knowledge import change, found, upload

pytestmark = pytest.mark.slow


def test_scanned_pages_are_named_and_blank_ones_are_not(admin):
    pdf = pdfium.PdfDocument(documents.pdf(["Parking is free.", ""]))
    pdf.import_pages(pdfium.PdfDocument(documents.saved(Image.new("L", (60, 80)), "PDF")))
    file = io.BytesIO()
    pdf.save(file)

    document = upload(admin, "guide.pdf", file.getvalue())

    assert document["warnings"] == [
        "Left out page 3: probably scanned. Run text recognition (OCR) on the PDF."
    ]
    assert found(admin, "parking") == "Parking is free."


def test_unanswered_rows_are_named_until_they_are_gone(admin):
    table = "Frage;Antwort\r\nParken?;Ja\r\n"
    document = upload(admin, "faq.csv", table + ";\r\n" + "Hunde?;\r\n" * 12)
    assert document["warnings"] == [
        "Left out rows 4, 5, 6, 7, 8, 9, 10, 11, 12, 13 and 2 more: no answer."
    ]
    assert change(admin, document, files={"file": ("faq.csv", table)})["warnings"] == []


def test_a_workbook_names_the_sheet(admin):
    faq = [["Question", "Answer"], ["Parking?", "Yes"], ["Dogs?"]]
    document = upload(admin, "faq.xlsx", documents.xlsx(faq, [["Bread", 3]], []))
    assert document["warnings"] == ['Left out row 3 of the sheet "Sheet1": no answer.']
    assert found(admin, "bread") == "Bread | 3"
