"""Text helpers: finds codes, numbers, contact details and content words, always as whole tokens."""

import re
from collections.abc import Callable

MASK = "|"  # takes the place of words that are already accounted for


def index_words(groups: str, start: int = 0) -> dict[str, int]:
    """Number groups of synonyms: "a,b c" gives {"a": 0, "b": 0, "c": 1}."""
    return {word: n for n, group in enumerate(groups.split(), start) for word in group.split(",")}


def word_re(pattern: str, flags: re.RegexFlag = re.IGNORECASE) -> re.Pattern[str]:
    """Compile a pattern that matches only whole tokens: `20` is in neither `20:00` nor `T-20`."""
    return re.compile(rf"(?<!\w)(?<!\w[-:./@,+])(?:{pattern})(?!\w|[-:./@,+]\w)", flags)


def detector(pattern: str) -> Callable[[str], bool]:
    """Return a function that says whether a text holds the pattern, as whole tokens."""
    compiled = word_re(pattern)
    return lambda text: bool(compiled.search(text))


NUMBER_WORDS = index_words(
    "one,eins two,zwei,zweit three,drei,dritt four,vier,viert five,fünf,fünft six,sechs,sechst "
    "seven,sieben eight,acht nine,neun ten,zehn eleven,elf twelve,zwölf thirteen,dreizehn "
    "fourteen,vierzehn fifteen,fünfzehn",
    start=1,
) | {"twenty": 20, "zwanzig": 20, "thirty": 30, "dreißig": 30, "fifty": 50, "fünfzig": 50}
_EMAIL = word_re(r"\w[\w.+'-]{0,63}@[\w-]+(?:\.[\w-]+)+")
_PHONE = word_re(r"(?:\(?\+\d{1,3}\)? ?(?:\(0\) ?)?)?\(?\d{1,15}(?:[ ()/.-]{1,3}\d{2,12}){0,6}")
_NUMBER = word_re(rf"-?\d{{1,9}}(?:[.,]\d\d?)?|{'|'.join(NUMBER_WORDS)}")
_YES = word_re("yes|yeah|yep|sure|ja|gerne?|klar")
_NO = word_re("no|nope|nein")
_TOKEN = re.compile(r"\w+(?:[-/.]\w+)*")
PLATE = re.compile(r"[A-ZÄÖÜ]{1,3}(?:-[A-Z]{1,2}[ -]?| [A-Z]{1,2} )\d{1,4}[EH]?")
_SPACED_CODE = word_re(rf"{PLATE.pattern}|[A-Z][A-Z\d]{{1,4}}(?: [A-Z\d]{{2,6}}){{1,7}}", re.NOFLAG)


def find_verbatim(value: str, text: str) -> str | None:
    """Return the value in the customer's own spelling, if they wrote it."""
    words = [re.escape(word) for word in value.split()]
    match = word_re(r"\s+".join(words)).search(text) if words else None
    return match[0] if match else None


def find_emails(text: str) -> list[str]:
    return _EMAIL.findall(text)


def find_phones(text: str) -> list[str]:
    return [phone for phone in _PHONE.findall(text) if sum(map(str.isdecimal, phone)) >= 7]


def find_numbers(text: str) -> list[int | float]:
    # The groups of a phone number are no amounts.
    text = _PHONE.sub(lambda match: MASK if find_phones(match[0]) else match[0], text)
    found = (word.lower() for word in _NUMBER.findall(text))
    return [_number(word) for word in found if word in NUMBER_WORDS or word[-1].isdecimal()]


def _number(word: str) -> int | float:
    number = NUMBER_WORDS.get(word) or float(word.replace(",", "."))
    return int(number) if number == int(number) else number


def find_codes(text: str) -> list[str]:
    """Find what could identify something: `SN-48213`, `10115`, `SW1A 1AA`, `SUMMER`."""
    text = _EMAIL.sub(MASK, text)
    spaced = [code for code in _SPACED_CODE.findall(text) if _has_digit(code)]
    shouting = text.isupper()
    return spaced + [
        token
        for token in _TOKEN.findall(PLATE.sub(lambda m: MASK if m[0] in spaced else m[0], text))
        if len(token) >= 3 and (_has_digit(token) or (token.isupper() and not shouting))
    ]


def find_ids(text: str) -> list[str]:
    """Find the codes that are more than letters."""
    return [code for code in find_codes(text) if not code.isalpha()]


def word_shape(code: str) -> str:
    """Return a code without its case and digits, so that `SN-48213` and `sn-100` are alike."""
    return "plate" if PLATE.fullmatch(code) else re.sub(r"\d+", "0", code.lower())


def _has_digit(text: str) -> bool:
    return any(map(str.isdecimal, text))


def parse_yes_no(text: str) -> bool | None:
    if _YES.match(text):
        return True
    return False if _NO.match(text) else None


def humanize(name: str) -> str:
    """Turn a name into words: `serial_number` and `serialNumber` become "serial number"."""
    return re.sub(r"(?<=[a-z])(?=[A-Z])|[_\s-]+", " ", name).strip().lower()


def stems(text: str) -> set[str]:
    """Return rough stems, so that "descale" meets "descaling". Short words are mostly grammar."""
    return {word[:5] for word in re.findall(r"\w{4,}", text.casefold())}


_STOP_WORDS = """a about all also am an and any are as at be been but by can could d did do does for
    from get give got had has have hello here hey hi how i if in into is it its just know like ll m
    many may me much my need no not of on one or our out please re s should so some still t tell
    than thank thanks that the their them then there these they this to up us use ve want wants was
    we were what when where whether which who why will with would yes you your
    ab aber als also auch auf aus bei beim bin bis bitte brauche da danke dann darf das dass dem den
    denn der des die diese dieser dieses doch du ein eine einem einen einer eines er es etwas euch
    für gern gerne gibt habe haben habt hallo hat hätte ich ihnen ihr ihre ihren im ist ja kann
    kein keine können könnten mal man mein meine meinem meinen meiner meines mich mir mit möchte
    möchten muss nach nein nicht noch nur ob oder schon sein sich sie sind um und uns unser unsere
    viel viele vom von wann war warum welche welchen welcher welches wenn wer werden wie wir wird wo
    würde zu zum zur"""
STOP_WORDS = frozenset(_STOP_WORDS.split())


def content_words(text: str) -> list[str]:
    """Return the words in lower case, without stop words."""
    found = re.findall(r"[^\W\d_]+", humanize(text))
    return [word for word in found if len(word) > 1 and word not in STOP_WORDS]


def mask_span(text: str, start: int, end: int) -> str:
    """Mask a span and keep its length, so that positions in the text stay true."""
    return text[:start] + MASK * (end - start) + text[end:]
