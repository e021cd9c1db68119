"""Guesses whether a text is English or German, the guided model's two languages."""

import re
from collections.abc import Sequence

# Words of both languages ("was", "will", "in", "die", "an", "am", "so") are in neither list.
_WORDS = {
    "en": """a about and any are at be book can could did do does for from good has have hello
        help how i is it my need not of on or our please still thank thanks that the there this
        to today tomorrow us want we what when where which who why with would yes you your""",
    "de": """aber auch auf bei bitte brauche danke das dem den der du ein eine einen es für gibt
        guten habe haben hallo heute ich ihr ihre ist ja kann kein keine können lautet mein meine
        meinen mich mir mit möchte morgen nach nein nicht noch oder sie sind tschüss uhr um und
        uns vielen von wann warum welche wer wie wir wo zu
        absagen bestellung buchen dann doch einem einer euch gern gerne habt hätte ihnen jetzt
        kostet lieber meinem meiner moin prüfen rechnung schon servus stornieren termin vom wieviel
        wird würde zum zur aufs aus bis da dass des im kommt mal muss sehr sich soll über wenn""",
}
_VOCABULARY = {language: frozenset(words.split()) for language, words in _WORDS.items()}
# Parts of codes and addresses, such as the A of "A-113", are no words.
_WORD = re.compile(r"(?<![\w@./-])[^\W\d_]+(?![\w@/-]|\.\w)")
_MEANINGLESS_ALONE = frozenset({"a", "i"})


def guess_language(texts: Sequence[str], default: str) -> str:
    """Return the language of the last of the texts that shows one clearly, or the default."""
    for text in reversed(texts):
        if language := _detect(text):
            return language
    return default


def _detect(text: str) -> str | None:
    """Return "en" or "de" if the text clearly is in that language, and otherwise None."""
    words = set(_WORD.findall(text.lower()))
    if words <= _MEANINGLESS_ALONE:
        return None
    english, german = (len(words & _VOCABULARY[language]) for language in ("en", "de"))
    if english > 2 * german:
        return "en"
    return "de" if german > 2 * english else None
