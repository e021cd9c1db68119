import pytest

from deskhand.base.errors import Invalid
from deskhand.knowledge.readers.interface import Section
from tests.support.reading import lines, read
from tests.support.tables import WRITERS, Table

ANSWERS = [Section("Ja, für 5 €; täglich.", ("Gibt es Frühstück?",)), Section("No", ("Dogs?",))]
CLEAN = 'Question,Answer\nGibt es Frühstück?,"Ja, für 5 €; täglich."\nDogs?,No\n'
SEMICOLONS = 'FRAGE;Antwort:\nGibt es Frühstück?;"Ja, für 5 €; täglich."\nDogs?;No\n'
SAVED = {
    "clean": CLEAN.encode(),
    "bom and crlf": CLEAN.replace("\n", "\r\n").encode("utf-8-sig"),
    "windows": SEMICOLONS.encode("cp1252"),
    "utf-16": CLEAN.encode("utf-16"),
    "hint": f"sep=;\r\n{SEMICOLONS}".encode("utf-8-sig"),
    "gaps": f";\n\n{SEMICOLONS};\n".encode(),
    "no header": CLEAN.partition("\n")[2].encode(),
    "unanswered": f"{CLEAN}Cats?,\n".encode(),
    "header again": f"{CLEAN}Question,Answer\n".encode(),
    "other order": "Answer (EN)\tquestions\nJa, für 5 €; täglich.\tGibt es Frühstück?\nNo\tDogs?",
}


@pytest.mark.parametrize("form", SAVED)
def test_a_table_reads_the_same_however_it_was_saved(form):
    assert read("FAQ.CSV", SAVED[form]).sections == ANSWERS


@pytest.mark.parametrize("title", ["Our FAQ", "Our FAQ, May 2026", "Our FAQ,\n,"])
def test_a_title_changes_no_answer(title):
    sections = read("faq.csv", f"{title}\n{CLEAN}").sections

    assert [Section(each.text, each.headings[-1:]) for each in sections[-2:]] == ANSWERS


@pytest.mark.parametrize("name", WRITERS)
def test_other_columns_stay_with_each_answer_in_every_format(name):
    rows = [
        ["Product", "Question", "Answer"],
        ["Desk lamp", "How long is the warranty?", "Two years"],
        ["Floor lamp", "How long is the warranty?", "Five years"],
    ]

    assert lines(read(name, WRITERS[name](Table("Help", rows)))) == [
        "Help > Product: Desk lamp > How long is the warranty? > Two years",
        "Help > Product: Floor lamp > How long is the warranty? > Five years",
    ]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Pytanie;Odpowiedź\nGodziny otwarcia;9-17", ["Godziny otwarcia > 9-17"]),
        ("质询,解释\n可以退货吗？,可以", ["可以退货吗？ > 解释: 可以"]),
        ("Klausimas,Atsakymas\nAr siunčiate?,Taip", ["Ar siunčiate? > Atsakymas: Taip"]),
        (
            f"Prekė,Klausimas,Atsakymas\nLempa,Ar siunčiate?,{'Taip ' * 10}",
            [f"Prekė: Lempa > Ar siunčiate? > {'Taip ' * 9}Taip"],
        ),
        (
            "Question,Basic,Plus\nIs there an API?,No,Yes",
            ["Is there an API? > Basic: No | Plus: Yes"],
        ),
        ("Question,Answer,Frage,Antwort\nDogs?,No,Hunde?,Nein", ["Dogs? > No", "Hunde? > Nein"]),
        ("Question,Answer,Antwort\nDogs?,No,Nein", ["Dogs? > Answer: No | Antwort: Nein"]),
        (
            "Question,Answer,,\nShipping?,Yes, not abroad,",
            ["Shipping? > Yes", "Shipping? > not abroad"],
        ),
        ("Q (EN),Q (DE),A (DE),A (EN)\nDogs?,Hunde?,Nein,No", ["Dogs? > No", "Hunde? > Nein"]),
        ("1.,Dogs?\n,No.\n2.,Cats?\n,Yes.", ["1. | Dogs?", "No.", "2. | Cats?", "Yes."]),
        ("For,Q,A\nDesk,Bulb?,E27\n,Cash?,No", ["For: Desk > Bulb? > E27", "Cash? > No"]),
        ("Question,Answer\nPets,\nDogs?,No", ["Pets > Dogs? > No"]),
        ("Model,Weight\nDesk,?\nFloor,?\nWall,2", ["Desk | ?", "Floor | ?", "Wall | 2"]),
    ],
)
def test_questions_are_found_in_any_language_and_no_cell_is_lost(text, expected):
    found = lines(read("faq.csv", text))

    assert [line.replace("Model: ", "").replace("Weight: ", "") for line in found] == expected


def test_an_answer_without_a_question_is_kept_and_named():
    parsed = read("faq.csv", "Question,Answer\nDogs?,No\n\n,We close at six.")

    assert lines(parsed) == ["Dogs? > No", "We close at six."]
    assert parsed.warnings == ("Row 4 has an answer but no question. Add one.",)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("Question,Answer\nDogs?,Yes, on a lead", "Row 2 has more cells"),
        ("Name,Price\nTea,3,50\nCoffee,4,20", "Row 2 has more cells"),
        ("Name,Price,Stock\nChair,5,4\n\nLamp, big,49,3\nDesk, big,9,1", "Row 4 has more cells"),
        ("A, long, title, here\nName,Price\nTea,3,50", "Row 3 has more cells"),
        ('Question,Answer\nDogs?,"Yes\nCats?,No', "Row 2 has a quotation mark"),
        ("Question,Answer\nDogs?,", "no text. Left out row 2: no answer"),
    ],
)
def test_an_unclear_table_is_refused_with_the_cause(text, cause):
    with pytest.raises(Invalid, match=cause):
        read("faq.csv", text)
