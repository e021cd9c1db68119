"""Store each conversation's language, as its customer's messages have shown it so far."""

import json
import re

import sqlalchemy as sa
from alembic import op

revision = "0026"
down_revision = "0025"

# The detection as it was at this revision. It is a copy, since the one in use may change.
_ENGLISH = """a about and any are at be book can could did do does for from good has have hello
    help how i is it my need not of on or our please still thank thanks that the there this
    to today tomorrow us want we what when where which who why with would yes you your"""
_GERMAN = """aber auch auf bei bitte brauche danke das dem den der du ein eine einen es für gibt
    guten habe haben hallo heute ich ihr ihre ist ja kann kein keine können lautet mein meine
    meinen mich mir mit möchte morgen nach nein nicht noch oder sie sind tschüss uhr um und
    uns vielen von wann warum welche wer wie wir wo zu
    absagen bestellung buchen dann doch einem einer euch gern gerne habt hätte ihnen jetzt
    kostet lieber meinem meiner moin prüfen rechnung schon servus stornieren termin vom wieviel
    wird würde zum zur aufs aus bis da dass des im kommt mal muss sehr sich soll über wenn"""
_VOCABULARIES = set(_ENGLISH.split()), set(_GERMAN.split())
_WORD = re.compile(r"(?<![\w@./-])[^\W\d_]+(?![\w@/-]|\.\w)")
_MESSAGES = sa.text("SELECT conversation_id, seq, body FROM entries WHERE kind = 'message'")
_STORE = sa.text("UPDATE conversations SET language = :language WHERE id = :id")


def upgrade() -> None:
    op.add_column("conversations", sa.Column("language", sa.Text))
    conn, latest = op.get_bind(), dict[int, tuple[int, str]]()
    for id, seq, body in conn.execute(_MESSAGES.execution_options(yield_per=1000)):
        message = json.loads(body)
        if message["author"] == "customer" and (language := _detect(message["text"])):
            latest[id] = max(latest.get(id, (0, "")), (seq, language))
    if latest:
        conn.execute(_STORE, [{"id": id, "language": each[1]} for id, each in latest.items()])


def _detect(text: str) -> str | None:
    words = set(_WORD.findall(text.lower()))
    english, german = (len(words & vocabulary) for vocabulary in _VOCABULARIES)
    if english > 2 * german:
        return None if words <= {"a", "i"} else "en"
    return "de" if german > 2 * english else None
