"""Invented, model-labelled tables, each with the question that asks for one of its cells."""

import random
from dataclasses import dataclass

from tests.support.tables import LEFT, UP, Table


@dataclass
class Sample:
    table: Table
    keys: int  # the leading columns that say which row it is
    question: str  # with {row} and {column}


def _parse(title, text, header_rows=1):
    rows = [[cell.strip() for cell in line.split("|")] for line in text.strip().splitlines()]
    return Table(title, rows, header_rows)


def _price(rng, low, high, gap=0.0, form="{}.{}"):
    cents = rng.choice(["00", "50", "90", "95", "99"])
    return "" if rng.random() < gap else form.format(rng.randint(low, high), cents)


def _furniture(rng):
    """Three pages of names that differ in one word, with empty cells."""
    ranges = "Alder Beech Cherry Elm Hazel Juniper Larch Maple Olive Poplar Rowan Walnut"
    kinds = "chair, armchair, bar stool, bench, desk, coffee table, bookcase, wardrobe"
    rows = [
        [f"{name} {kind}", _price(rng, 40, 900), _price(rng, 9, 80, 0.3), _price(rng, 4, 60, 0.3)]
        for name in ranges.split()
        for kind in kinds.split(", ")
    ]
    return Table("Furniture prices", [["Model", "Price", "Assembly fee", "Delivery fee"], *rows])


def _postage(rng):
    """Two pages with two header rows, merged countries and some merged prices."""
    countries = (
        "Austria Belgium Croatia Denmark Estonia Finland France Greece Hungary Ireland Italy "
        "Latvia Netherlands Norway Poland Portugal Romania Spain Sweden Switzerland"
    )
    rows = [
        ["Country", "Service", "Letter", LEFT, "Parcel", LEFT],
        [UP, UP, "Postage", "Days", "Postage", "Days"],
    ]
    for country in countries.split():
        for at, service in enumerate(["Economy", "Standard", "Express"][: rng.randint(2, 3)]):
            letter = [_price(rng, 1, 9), str(rng.randint(1, 9))]
            parcel = [_price(rng, 10, 49), str(rng.randint(2, 14))]
            rows.append([UP if at else country, service, *letter, *parcel])
    return Table("Shipping abroad", rows, 2)


def _spare_parts(rng):
    """German, with article numbers, decimal commas and units."""
    parts = "Dichtung, Filter, Schlauch, Pumpe, Ventil, Düse, Deckel, Heizstab, Sieb"
    rows = [
        [
            f"ET-{rng.randint(10000, 99999)}",
            f"{part} {machine}",
            _price(rng, 3, 120, form="{},{} €"),
            rng.choice(["sofort", "3 Tage", "2 Wochen", "auf Anfrage"]),
            rng.choice(["", "12 Monate", "24 Monate"]),
        ]
        for machine in ("Aroma", "Barista", "Crema", "Doppio", "Lungo", "Milano")
        for part in parts.split(", ")
    ]
    header = ["Artikelnummer", "Bezeichnung", "Preis", "Lieferzeit", "Garantie"]
    return Table("Ersatzteile für Kaffeemaschinen", [header, *rows])


_PLANS = """
Feature | Starter | Team | Business
Monthly price | 9 € | 29 € | 79 €
Users | 1 | 10 | Unlimited
Storage | 5 GB | 100 GB | 2 TB
Phone support | No | No | Yes
Single sign-on | No | Add-on | Included
Audit log |  | 30 days | 1 year
Backups | Weekly | Daily | Hourly
Notice period | One month in every plan | < | <
"""
_ROOMS = """
Room | Low season | < | High season | <
^ | Weekday | Weekend | Weekday | Weekend
Single room | 59 | 69 | 79 | 95
Double room | 89 | 99 | 119 | 139
Family room | 129 | 145 |  | 189
Junior suite | 159 | 179 | 209 | 245
Lake suite |  |  | 289 | 329
Extra bed | 20 | 25 | 30 | 35
"""
_HOURS = """
Branch | Monday to Friday | Saturday | Sunday
Old Town | 9:00-19:00 | 10:00-16:00 | closed
Harbour | 8:00-18:00 | 9:00-14:00 | ^
Airport | 6:00-22:00 | 6:30-21:00 | 7:00-20:00
University | 10:00-17:30 | closed |
Central Station | 7:00-21:00 | 8:00-20:00 | 11:00-18:00
"""
_CONTACTS = """
Department | Contact person | Office | Languages
Returns | Mira Olsen | North wing | English, Danish
Invoices | Jonas Weber | South wing | German
Repairs | Lucia Ferri | Workshop | Italian, English
Wholesale | Tom Baker |  | English
Press | Ana Costa | Head office | Portuguese
"""
_PARKING = """
Vehículo | 1 hora | 3 horas | 24 horas
Moto | 0,80 € | 2,10 € | 7,50 €
Coche | 1,90 € | 5,20 € | 18,00 €
Furgoneta | 2,70 € | 7,40 € | 26,00 €
Autocaravana |  | 9,90 € | 34,00 €
"""


def samples(seed=0):
    rng = random.Random(seed)
    english = "What is the {column} for {row}?"
    return [
        Sample(_furniture(rng), 1, "How much is the {column} of the {row}?"),
        Sample(_postage(rng), 2, "Shipping to {row}: {column}?"),
        Sample(_spare_parts(rng), 1, "Wie ist {column} bei {row}?"),
        Sample(_parse("Our plans", _PLANS), 1, "What about {row} in the {column} plan?"),
        Sample(_parse("Room rates in euros", _ROOMS, 2), 1, "How much is the {row}, {column}?"),
        Sample(_parse("Opening hours", _HOURS), 1, "When is the {row} branch open on {column}?"),
        Sample(_parse("Whom to ask", _CONTACTS), 1, english),
        Sample(_parse("Tarifas del aparcamiento", _PARKING), 1, "¿Cuánto cuesta {column}, {row}?"),
    ]
