"""Takes the greeting, the introduction and the signature off a message, and tells their names.

The formulas are those of the ten languages that the server speaks. A name may be in any.
"""

import regex

from deskhand.language.common_words import ARTICLES, SENTENCE_WORDS

NAME_WORD = r"[\p{Lu}\p{Lo}][\p{L}\p{M}]{0,30}(?:['’-][\p{L}\p{M}]{1,30}){0,2}"
_PARTICLE = r"(?:von|van|der|den|de|del|da|di|la|le|zu|bin|al|el)"
NAME = rf"{NAME_WORD}(?:(?: {_PARTICLE}){{0,2}} {NAME_WORD}){{0,2}}"
TITLE = (
    r"(?:(?:Mrs?|Ms|Mx|Dr|Prof|Hr|Fr|Sra?|Mme|Sig)\.?|Miss|Herrn?|Frau|Familie|Señora?|Senhora?"
    r"|Madame|Monsieur|Signora?|Meneer|Mevrouw|Pani?e?|Пан[іе]?)"
)
_HELLO = (
    r"hi|hello|hey|hiya|dear|good (?:morning|afternoon|evening|day)|hallo|moin|servus|grüezi"
    r"|grüß gott|guten (?:tag|morgen|abend)|lieber?|sehr geehrter?(?: damen und herren)?|hola"
    r"|estimad[oa]|buen[oa]s (?:días|tardes|noches)|bonjour|bonsoir|salut|cher|chère|ciao|salve"
    r"|buongiorno|buonasera|gentile|olá|bom dia|boa (?:tarde|noite)|prezad[oa]|hoi|geachte"
    r"|goede(?:morgen|middag|navond)|cześć|dzień dobry|witam|merhaba|sayın|привіт|вітаю"
    r"|добрий день|доброго дня"
)
_GOODBYE = (
    r"(?:(?:with )?(?:best|kind|kindest|warm|warmest) )?regards|(?:all the )?best(?: wishes)?"
    r"|(?:yours )?(?:sincerely|faithfully|truly)|cheers|warmly|take care|(?:many )?thanks"
    r"|have an? (?:nice|great|good|lovely) \w+|see you(?: soon| then)?|bis (?:dann|bald)"
    r"|(?:einen )?schöne[ns] (?:tag|abend|wochenende)(?: noch)?"
    r"|thank you|(?:mit )?(?:(?:freundlich|herzlich|best|viel|lieb|schön|sonnig)e[nm]? ){0,2}"
    r"gr[uü](?:ß|ss)(?:en?)?(?: aus \w+)?|mfg|lg|vg|danke|vielen dank|(?:un )?saludos?"
    r"|atentamente|(?:bien )?cordialement|(?:cordiali )?saluti|cumprimentos|atenciosamente"
    r"|(?:met vriendelijke )?groet(?:en|jes)?|pozdrawiam|saygılar(?:ımla)?|з повагою"
)
_ONLY_GREETINGS = {"hi", "hello", "hey", "hallo", "moin", "hola", "bonjour", "ciao"}
_EVERYONE = r"there|again|all|everyone|team|zusammen"
_GREETING = regex.compile(
    rf"\A\W*(?i:(?:{_HELLO})\b(?:,? (?:{_EVERYONE})(?= ?[,!.\n]))?)"
    rf"(?:(?:,? (?:{TITLE} ){{0,3}}(?P<name>{NAME})| (?P<name>\p{{Ll}}+(?: \p{{Ll}}+(?=,))?))"
    r"(?= ?[,!.:;\n–—]| -|\Z))?"
    r"(?P<pause> ?[,!.:;\n–—-]+|\Z)?\s*"
)
_SIGNATURE = regex.compile(
    rf"(?:(?<=^|[.!?)\p{{So}}] +)(?i:{_GOODBYE})\b[,.!]?\s*+"
    rf"|(?<=^|[.!?] +)(?:--?|[–—~^]|(?:/|x+ )(?=\p{{Lu}})) *\n?)"
    r"(?:(?i:your|ihre?|deine?|euer|eure|i\. ?a\.) )?"
    rf"(?P<name>{NAME}\.?|(?<=, |\n)\p{{Ll}}+(?=\s*\Z))?"
    r"(?P<rest>(?:(?:[,|(]| [-–|(]| (?:from|vom|von|at) )[^\n.!?]{0,60})?"
    r"(?:\n++[^\n]{1,80}+){0,8}?)"
    r"\s*+(?=\Z|^P\.? ?S\b)",
    regex.MULTILINE,
)
_MY_NAME = r"(?i:my name(?: is|'s)|mein name ist|ich hei(?:ß|ss)e|me llamo|je m'appelle|mi chiamo)"
_I_AM = r"(?i:i['’]m|i am|this is|it['’]s|ich bin|hier (?:ist|spricht|schreibt))"
_FROM = r"(?: (?:from|with|at|vom|von|aus) [^\n,.!?]{1,40})?"
_INTRODUCTION = regex.compile(
    rf"{_MY_NAME} (?:{TITLE} )?(?P<name>{NAME}|\p{{L}}+){_FROM}(?:[,.!]| and\b| und\b)?\s*"
    rf"|\A(?:{_I_AM} (?:{TITLE} )?(?P<name>{NAME}){_FROM}|(?P<name>{NAME}){_FROM} (?:here|hier))"
    r"(?:[,.!\n]| and\b| und\b)\s*"
)
_THANKS_FOR = regex.compile(
    r"\A(?:(?:many )?thanks|thank you|(?:vielen |herzlichen )?danke?)(?: (?:so|very) much)? "
    r"(?:for (?:your (?:message|question|patience|e-?mail|enquiry|inquiry)|waiting|asking|writing"
    r"|reaching out|getting in touch|contacting us)|für (?:ihre|deine|die) (?:nachricht|geduld"
    rf"|(?:an|nach)?frage|(?:e-)?mail))(?-i:, (?:{TITLE} )?(?P<name>{NAME}))?[.!]+\s*",
    regex.IGNORECASE,
)
_LONGEST_SIGNATURE = 800
_SENTENCE = regex.compile(r"(?: \S+){3}(?<!Ltd|Inc|Co)[.!?]$|[€$£%]", regex.MULTILINE)
_NO_NAMES = {*SENTENCE_WORDS, *ARTICLES, "yes", "ja", "nein", "sure", "sorry", "thanks", "danke"}
_NO_NAMES |= {"ok", "okay", "unfortunately", "leider", "gerne", "gern", "klar", "natürlich"}


def strip_courtesies(text: str) -> tuple[str, list[str]]:
    """Return a message without its opening and its signature, and the names that those held."""
    names: list[str] = []
    text = _without_greeting(text.strip(), names)
    for pattern in (_THANKS_FOR, _INTRODUCTION, _THANKS_FOR):
        if (found := pattern.search(text)) and all(map(_is_name, found.captures("name"))):
            names += found.captures("name")
            text = text[: found.start()] + text[found.end() :]
    for found in _SIGNATURE.finditer(text, max(len(text) - _LONGEST_SIGNATURE, 0), overlapped=True):
        if _is_signature(found):
            names += [found["name"]] if found["name"] else []
            text = f"{text[: found.start()].rstrip()}\n\n{text[found.end() :]}"
            break
    return text.strip(), names


def _is_name(words: str) -> bool:
    plain = words.split() if words.islower() else words.split()[:1]
    return _NO_NAMES.isdisjoint(word.lower() for word in plain)


def _without_greeting(text: str, names: list[str]) -> str:
    if not (found := _GREETING.match(text)):
        return text
    if found["name"] and not _is_name(found["name"]):
        return text[found.start("name") :]
    names += found.captures("name")
    # Without a pause, "Lieber" and "Good morning" may begin a sentence.
    is_greeting = found["pause"] is not None or found[0].strip().lower() in _ONLY_GREETINGS
    return text[found.end() :] if is_greeting else text


def _is_signature(found: regex.Match[str]) -> bool:
    """Tell a signature from a last sentence or the items of a list, which say something."""
    before = found.string[: found.start()]
    is_item = found[0].startswith(("- ", "– ")) and regex.search(r"(?m)^[-–] |:\s*\Z", before)
    # After a goodbye, a last word such as "Mia" or "Will" is a name too.
    is_last_word = found[0][0].isalpha() and found[0].split()[-1] == found["name"]
    has_name = found["name"] is None or is_last_word or _is_name(found["name"])
    return bool(before.strip()) and has_name and not (is_item or _SENTENCE.search(found["rest"]))
