import unicodedata

import pytest

from deskhand.knowledge.index import rank_texts
from deskhand.language.terms import text_terms

TEXTS = [
    "Die Garantieprüfung ist kostenlos.",
    "Die Charge SN-48213 wird getauscht.",
    "Die Charge SN-48231 ist in Ordnung.",
    "Вартість доставки залежить від ваги.",
    "商品可以在三十天内退货。",
    "Die Öffnungs\u00adzeiten in der Hauptstraße",
    "배송비는 무료입니다",
    "",
]


def rank(query, texts):
    return rank_texts(query, [text_terms(text) for text in texts])


@pytest.mark.parametrize(
    ("query", "position"),
    [
        ("garantie", 0),
        ("Prüfungen", 0),
        ("PRUEFUNG", 0),
        (unicodedata.normalize("NFD", "Prüfung"), 0),
        ("SN-48213", 1),
        ("sn48213", 1),
        ("Was ist mit meiner Nummer SN‑48231?", 2),
        ("доставка", 3),
        ("怎么退货", 4),
        ("Oeffnungszeit", 5),
        ("hauptstrasse", 5),
        ("배송비", 6),
    ],
)
def test_keywords_are_found_however_they_are_written(query, position):
    assert rank(query, TEXTS)[0][0] == position


@pytest.mark.parametrize("query", ["", "*", "48214", "Wo ist die Antarktis?"])
def test_chance_likeness_is_no_match(query):
    assert rank(query, TEXTS) == []


def test_one_text_or_none_can_be_ranked():
    assert [position for position, _ in rank("my parcel", ["The parcel is late"])] == [0]
    assert rank("parcel", []) == []
