"""Words that tell a header from a row of values, where the rows' shapes leave it open."""

import re

_COLUMN_NAME = re.compile(
    r"(?:\w+ )?(?:prices?|fees?|costs?|rates?|amount|qty|quantity|days|hours|weight|size|stock|name"
    r"|item|article|product|model|sku|description|category|country|service"
    r"|\w*preis|\w*gebühr|\w*kosten|betrag|menge|anzahl|tage|dauer|gewicht|größe|bestand"
    r"|artikel\w*|produkt|modell|bezeichnung|beschreibung|kategorie|land|leistung"
    r"|prix|nom|produit|precio|nombre|producto|prezzo|nome|prodotto|preço|produto|prijs|naam"
    r"|cena|nazwa|fiyat|ürün|ціна|назва|товар|цена|название)"
)
_INSTEAD_OF_NUMBER = re.compile(
    r"[^\w$€£¥₴%°]*(?:free|yes|no|none|n/a|closed|included|unlimited|on request|sold out|tb[acd]"
    r"|gratis|kostenlos|frei|ja|nein|geschlossen|ruhetag|inklusive|unbegrenzt|auf anfrage"
    r"|ausverkauft)?",
    re.IGNORECASE,
)
_LONGEST_NAME = 40


def normalise_name(name: str) -> str:
    """Normalise a column's name, as "Question (EN):" to "question". A long text gives ""."""
    if len(name) > _LONGEST_NAME:
        return ""
    return " ".join(re.findall(r"[^\W_]+|#", name.partition("(")[0].lower()))


def are_usual_names(texts: list[str]) -> bool:
    """Return whether a row has the usual names of columns, and no value."""
    filled = list(filter(None, texts))
    if any(text[0].isdigit() or _INSTEAD_OF_NUMBER.fullmatch(text) for text in filled):
        return False
    known = [bool(_COLUMN_NAME.fullmatch(normalise_name(text))) for text in filled]
    return len(known) > 1 and sum(known) >= max(2, len(known) / 3)


def replaces_number(text: str) -> bool:
    """Return whether a text is what stands in place of a number, such as "free" or nothing."""
    return bool(_INSTEAD_OF_NUMBER.fullmatch(text))
