"""An English and German glossary of the words that the APIs of most trades use.

It labels values for a German customer, and lets words match across the two languages.
"""

import re
from functools import lru_cache

from deskhand.keyless.words import content_words, humanize

# The first word on each side is the one to show. Those after it mean about the same.
_ENTRIES = """
account=Konto; address=Adresse,anschrift; adult=Erwachsene; age=Alter; amount,sum=Betrag,summe;
appointment=Termin; arrival,arrive=Ankunft,anreise; available,availability,free=verfügbar,frei;
balance=Saldo,guthaben,kontostand; birth,born,birthday=Geburt,geboren; booking,reservation,book,
reserve=Buchung,reservierung,buchen,reservieren; cancel,cancellation=stornieren,storno,absagen,
kündigen,kündigung; card=Karte,ausweis;
carrier=Versanddienst; category=Kategorie; child,children,kid=Kind,
kinder; city,town=Stadt,ort; code=Code; colour,color=Farbe; comment=Kommentar; company=Firma;
contract=Vertrag; count=Anzahl; country=Land; currency=Währung; customer,client=Kunde,kd;
date=Datum; day=Tag,tage; delivery,deliver=Lieferung,liefern,zustellung;
departure=Abreise,abfahrt;
deposit=Kaution; description=Beschreibung; destination=Ziel; discount=Rabatt; due=fällig;
duration=Dauer; email=E-Mail; end=Ende; error=Fehler; fee=Gebühr; guest,people,person,party,
passenger=Gäste,personen,person,leute; hour=Stunde; invoice,bill=Rechnung; item,article=Artikel;
level=Stufe; location,branch=Standort,filiale; member,membership=Mitglied; message=Nachricht;
meter=Zähler; minute=Minute; model=Modell; month=Monat; name=Name; night=Nacht,nächte;
note=Hinweis,notiz; number,id,no=Nummer,nr; order=Bestellung,bestell,auftrag; parcel,package=Paket,
sendung; payment,pay=Zahlung,zahlen,bezahlen; phone,telephone,mobile=Telefon,handy,rufnummer;
pickup,collect,pick=Abholung,abholen,abhol;
plan,tariff=Tarif; point=Punkte; price,cost=Preis,kosten,kostet;
priority=Priorität; problem,issue,fault,damage,outage,ticket,complaint=Problem,störung,schaden,
mangel,defekt; product=Produkt; quantity,qty,piece=Menge,stück;
reason=Grund; recipient=Empfänger; renew,extend=verlängern; reference=Referenz;
refund=Erstattung,erstatten; repair=Reparatur,reparieren;
result=Ergebnis; return=Rückgabe,retoure,rücksendung,zurückschicken,
zurücksenden,zurückgeben; room=Zimmer,raum; seat=Platz,plätze;
service=Leistung; size=Größe; slot=Zeitfenster; start=Beginn; status,state=Status,stand;
stock=Bestand,lager,vorrätig; street=Straße; subject=Betreff; subscription=Abo; table=Tisch;
time=Uhrzeit,zeit; title=Titel; total=Gesamt; type=Art; vehicle,car=Fahrzeug,auto;
voucher,coupon=Gutschein; warranty,guarantee=Garantie; week=Woche; weight=Gewicht; year=Jahr;
active=aktiv; cancelled=storniert; closed=geschlossen; confirmed=bestätigt; delivered=zugestellt;
expired=abgelaufen; found=gefunden; open=offen,geöffnet,öffnung; paid=bezahlt; pending=ausstehend;
ready=fertig; shipped=versandt; in transit=unterwegs; processing,in progress=in Bearbeitung;
overdue=überfällig; remaining=verbleibend; failed=fehlgeschlagen; suspended=ausgesetzt;
unpaid=unbezahlt; completed=abgeschlossen; approved=genehmigt; rejected=abgelehnt; blocked=gesperrt;
paused=pausiert; scheduled=geplant; booked=gebucht; received=eingegangen; refunded=erstattet;
valid=gültig; new=neu,neue; next=nächste; last=letzte;
small=klein; medium=mittel; large,big=groß; low=niedrig; high=hoch; urgent=dringend;
morning=Vormittag,morgens; afternoon=Nachmittag; evening=Abend; single=Einzel; double=Doppel;
first name=Vorname; last name,surname=Nachname; full name=Name; postal code,postcode,zip,
zip code=Postleitzahl,plz; serial number,serial=Seriennummer; order number,order id=Bestellnummer;
customer number,customer id=Kundennummer; booking number,booking id=Buchungsnummer;
invoice number,invoice id=Rechnungsnummer; tracking number=Sendungsnummer; date of birth,
birth date=Geburtsdatum; due date=fällig am; valid until=gültig bis; in stock=auf Lager;
estimated delivery,eta=voraussichtliche Lieferung; check in=Anreise; check out=Abreise;
start date=Beginn; end date=Ende; party size=Personenzahl; licence plate,license plate,
plate=Kennzeichen; phone number=Telefonnummer; delivery date=Lieferdatum
"""
_PAIRS = [
    [[word.strip() for word in side.split(",")] for side in entry.split("=")]
    for entry in _ENTRIES.split(";")
]
_GERMAN = {word: german[0] for english, german in _PAIRS for word in english}
_ENGLISH = {word.lower(): english[0] for english, german in reversed(_PAIRS) for word in german}
_UMLAUTS = str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue", "ß": "ss"})  # as in field names
_FOLDED = {german.translate(_UMLAUTS): english for german, english in _ENGLISH.items()}
_ENGLISH |= _FOLDED
_NUMBER_OF = re.compile(r"(\w{3,}?)s?(?:nummer|nr)")
_CANONICAL = {word: english[0] for english, _ in _PAIRS for word in english}
_ENDING = re.compile(r"(?<=\w{3})(?:ing|ed|e[nmrs]?|s)$")
_STEM = 6  # letters
_SHORTEST_PART = 5  # of a compound


def translate(name: str, language: str) -> str | None:
    """Translate a key or a short label. Return None unless each of its words is known."""
    table, name = _GERMAN if language == "de" else _ENGLISH, humanize(name)
    if name in table:
        return table[name]
    if language != "de" and (compound := _NUMBER_OF.fullmatch(name)):
        thing = table.get(compound[1]) or table.get(_ENDING.sub("", compound[1]))
        return thing and f"{thing} number"
    if language == "de" and (of := re.fullmatch(r"(\w+) (?:number|no|id)", name)):
        return f"Nummer ({table.get(of[1]) or of[1].capitalize()})"
    parts = [table.get(word) or table.get(word.removesuffix("s")) for word in name.split()]
    if not parts or not all(parts):
        return None
    known = list(filter(None, parts))
    return ("-" if all(part[0].isupper() for part in known) else " ").join(known)


def concepts(text: str) -> set[str]:
    """Return a text's canonical words, which are the same for "Rechnungen" and "invoices"."""
    return {concept for word in content_words(text) for concept in word_concepts(word)}


@lru_cache(4096)
def word_concepts(word: str) -> frozenset[str]:
    word = word.translate(_UMLAUTS)
    bare = _ENDING.sub("", word)
    for form in (word, word.removesuffix("s"), bare, f"{bare}e"):
        if known := _CANONICAL.get(form) or _FOLDED.get(form):
            return frozenset(content_words(known))
    if compound := _NUMBER_OF.fullmatch(word):
        return word_concepts(compound[1]) | {"number"}
    parts = (e for g, e in _FOLDED.items() if len(g) >= _SHORTEST_PART and g in word)
    return frozenset({bare[:_STEM], *content_words(" ".join(parts))})
