import io

import openpyxl
import pytest

from deskhand.base.errors import Invalid
from deskhand.knowledge.readers import read_document
from deskhand.knowledge.readers.interface import Section
from tests.support.documents import saved, xlsx

ANSWERS = [Section("Ja, für 5 €; täglich.", ("Gibt es Frühstück?",)), Section("No", ("Dogs?",))]
CLEAN = 'Question,Answer\nGibt es Frühstück?,"Ja, für 5 €; täglich."\nDogs?,No\n'
SEMICOLONS = 'FRAGE;Antwort:\nGibt es Frühstück?;"Ja, für 5 €; täglich."\nDogs?;No\n'
SAVED = {
    "clean": CLEAN.encode(),
    "bom and crlf": CLEAN.replace("\n", "\r\n").encode("utf-8-sig"),
    "windows": SEMICOLONS.encode("cp1252"),
    "utf-16": CLEAN.encode("utf-16"),
    "hint": f"sep=;\r\n{SEMICOLONS}".encode("utf-8-sig"),
    "title and gaps": f"Our FAQ, May 2026\n;\n\n{SEMICOLONS};\n".encode(),
    "no header": CLEAN.partition("\n")[2].encode(),
    "unanswered": f"{CLEAN}Cats?,\n".encode(),
    "other columns": "Nr\tAnswer (EN)\tNote\tquestions\n"
    "1\tJa, für 5 €; täglich.\tinternal\tGibt es Frühstück?\n2\tNo\t\tDogs?".encode(),
}


@pytest.mark.parametrize("form", SAVED)
async def test_a_table_reads_the_same_however_it_was_saved(form):
    assert (await read_document(SAVED[form], "FAQ.CSV", "text/plain")).sections == ANSWERS


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("Name,Price\nTea,3", "Add a header row"),
        ("Question,Answer,Antwort\nDogs?,No,Nein", "Row 1 is ambiguous"),
        ("Question,Answer\nDogs?,Yes, on a lead", "Row 2 has more cells"),
        ('Question,Answer\nDogs?,"Yes\nCats?,No', "Row 2 has a quotation mark"),
        ("Question,Answer\n\n,Yes", "Row 3 has an answer but no question"),
        ("Question,Answer\nDogs?,", "No question has an answer"),
    ],
)
async def test_an_unclear_table_is_refused_with_the_cause(text, cause):
    with pytest.raises(Invalid, match=cause):
        await read_document(text.encode(), "faq.csv")


async def test_every_visible_sheet_is_read_with_units_and_merged_answers():
    header = ["Frage", "Antwort"]
    first = [["FAQ"], [], header, ["VAT?", 0.19], ["Fee?", 4.5]]
    second = [header, ["Dogs?", "No"], ["Cats?"]]
    book = openpyxl.load_workbook(io.BytesIO(xlsx(first, second, [header, ["Margin?", "Half"]])))
    book["Sheet1"]["B4"].number_format = "0%"
    book["Sheet1"]["B5"].number_format = "#,##0.00 [$€-407]"
    book["Sheet1"]["XFD1048576"].number_format = "0%"
    book["Sheet2"].merge_cells("B2:B3")
    book["Sheet3"].sheet_state = "hidden"

    reading = await read_document(saved(book), "faq.xlsx")

    answers = {section.headings[0]: section.text for section in reading.sections}
    assert answers == {"VAT?": "19%", "Fee?": "4.50 €", "Dogs?": "No", "Cats?": "No"}
