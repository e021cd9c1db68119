"""Words that tell a header from a row of values, where the rows' shapes leave it open."""

import re

_COLUMN_NAME = re.compile(
    r"(?:\w+ )?(?:prices?|fees?|costs?|rates?|amount|qty|quantity|days|hours|weight|size|stock|name"
    r"|item|article|product|model|sku|description|category|country|service|delivery|zone"
    r"|\w*preis|\w*gebühr|\w*kosten|betrag|menge|anzahl|tage|dauer|gewicht|größe|bestand"
    r"|artikel\w*|produkt|modell|bezeichnung|beschreibung|kategorie|land|leistung"
    r"|prix|nom|produit|precio|nombre|producto|prezzo|nome|prodotto|preço|produto|prijs|naam"
    r"|cena|nazwa|fiyat|ürün|ціна|назва|товар|цена|название)"
)
_INSTEAD_OF_NUMBER = re.compile(
    r"[^\w$€£¥₴%°]*(?:free|yes|no|none|n/a|closed|included|unlimited|on request|sold out|tb[acd]"
    r"|gratis|kostenlos|frei|ja|nein|geschlossen|ruhetag|inklusive|unbegrenzt|auf anfrage"
    r"|ausverkauft|gratuit[aeo]?|fermé|chiuso|cerrado|fechado|gesloten|bezpłatn\w+|zamknięte"
    r"|ücretsiz|kapalı|безкоштовно|вихідний|бесплатно)?",
    re.IGNORECASE,
)
_PROPERTY = re.compile(
    r"weight|height|width|depth|length|size|colou?r|material|brand|power|voltage|warranty"
    r"|gewicht|höhe|breite|tiefe|länge|größe|farbe|marke|leistung|spannung|garantie|maße"
)
_AXIS = re.compile(
    r"sizes?|quantity|qty|pieces|copies|days|nights|months|persons|guests|weight|zone"
    r"|größe|menge|anzahl|stück|auflage|tage|nächte|monate|personen|gewicht|taille|talla|taglia"
)
_TOTAL = re.compile(r"(?:sub|grand )?totale?|sum|\w*summe|gesamt\w*|razem|разом")
_WEEKDAY = re.compile(
    r"(?:mon|tues|wednes|thurs|fri|satur|sun)days?|mon|tue|wed|thu|fri|sat|sun|mittwoch"
    r"|(?:mon|diens|donners|frei|sams|sonn)tags?|(?:lun|mar|mercre|jeu|vendre|same)di|dimanche"
    r"|lunes|martes|miércoles|jueves|viernes|(?:lune|marte|mercole|giove|vener)dì"
    r"|(?:maan|dins|woens|donder|vrij)dag|poniedziałek|wtorek|środa|понеділок|вівторок|середа"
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
    known = list(map(is_usual_name, filled))
    return len(known) > 1 and sum(known) >= max(2, len(known) / 3)


def is_usual_name(text: str) -> bool:
    return bool(_COLUMN_NAME.fullmatch(normalise_name(text)))


def is_property(text: str) -> bool:
    """Return whether a text is a label of a data sheet, such as "Weight"."""
    return bool(_PROPERTY.fullmatch(normalise_name(text)))


def is_axis(text: str) -> bool:
    """Return whether a text says what the numbers beside it measure, as "Quantity" does."""
    return bool(_AXIS.fullmatch(normalise_name(text)))


def is_total(text: str) -> bool:
    return bool(_TOTAL.fullmatch(normalise_name(text)))


def is_weekday(text: str) -> bool:
    return bool(_WEEKDAY.fullmatch(normalise_name(text).partition(" ")[0]))


def replaces_number(text: str) -> bool:
    """Return whether a text is what stands in place of a number, such as "free" or nothing."""
    return bool(_INSTEAD_OF_NUMBER.fullmatch(text))
