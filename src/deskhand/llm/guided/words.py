"""Values as they stand in a customer's words, always as whole tokens."""

import re

BLANK = "|"  # takes the place of words that are already accounted for


def numbered(groups: str, start: int = 0) -> dict[str, int]:
    """From "a,b c" comes {"a": 0, "b": 0, "c": 1}."""
    return {word: n for n, group in enumerate(groups.split(), start) for word in group.split(",")}


def whole(pattern: str, flags: re.RegexFlag = re.IGNORECASE) -> re.Pattern[str]:
    """Does not match inside a longer token: `20` is in neither `20:00` nor `T-20`."""
    return re.compile(rf"(?<!\w)(?<!\w[-:./@,+])(?:{pattern})(?!\w|[-:./@,+]\w)", flags)


NUMBER_WORDS = numbered(
    "one,eins two,zwei,zweit three,drei,dritt four,vier,viert five,fünf,fünft six,sechs,sechst "
    "seven,sieben eight,acht nine,neun ten,zehn eleven,elf twelve,zwölf",
    start=1,
)
_EMAIL = whole(r"\w[\w.+'-]{0,63}@[\w-]+(?:\.[\w-]+)+")
_PHONE = whole(r"(?:\(?\+\d{1,3}\)? ?(?:\(0\) ?)?)?\(?\d{1,15}(?:[ ()/.-]{1,3}\d{2,12}){0,6}")
_NUMBER = whole(rf"-?\d{{1,9}}(?:[.,]\d\d?)?|{'|'.join(NUMBER_WORDS)}")
_YES = whole("yes|yeah|yep|sure|ja|gerne?|klar")
_NO = whole("no|nope|nein")
_TOKEN = re.compile(r"\w+(?:[-/.]\w+)*")
_SPACED_CODE = whole(r"[A-Z\d]{2,5}(?: [A-Z\d]{2,6}){1,7}", re.NOFLAG)


def find_quote(value: str, text: str) -> str | None:
    """The value in the customer's own spelling, if they wrote it."""
    words = [re.escape(word) for word in value.split()]
    match = whole(r"\s+".join(words)).search(text) if words else None
    return match[0] if match else None


def find_emails(text: str) -> list[str]:
    return _EMAIL.findall(text)


def find_phones(text: str) -> list[str]:
    return [phone for phone in _PHONE.findall(text) if sum(map(str.isdecimal, phone)) >= 7]


def find_numbers(text: str) -> list[int | float]:
    # The groups of a phone number are no amounts.
    text = _PHONE.sub(lambda match: BLANK if find_phones(match[0]) else match[0], text)
    found = (word.lower() for word in _NUMBER.findall(text))
    return [_number(word) for word in found if word in NUMBER_WORDS or word[-1].isdecimal()]


def _number(word: str) -> int | float:
    number = NUMBER_WORDS.get(word) or float(word.replace(",", "."))
    return int(number) if number == int(number) else number


def find_codes(text: str) -> list[str]:
    """What could identify something: `SN-48213`, `10115`, `SW1A 1AA`, `SUMMER`."""
    text = _EMAIL.sub(BLANK, text)
    spaced = [code for code in _SPACED_CODE.findall(text) if _has_digit(code)]
    shouting = text.isupper()
    return spaced + [
        token
        for token in _TOKEN.findall(text)
        if len(token) >= 3 and (_has_digit(token) or (token.isupper() and not shouting))
    ]


def shape_of(code: str) -> str:
    """`SN-48213` and `sn-100` have the same shape."""
    return re.sub(r"\d+", "0", code.lower())


def _has_digit(text: str) -> bool:
    return any(map(str.isdecimal, text))


def yes_or_no(text: str) -> bool | None:
    if _YES.match(text):
        return True
    return False if _NO.match(text) else None


def spoken(name: str) -> str:
    """`serial_number` and `serialNumber` both become "serial number"."""
    return re.sub(r"(?<=[a-z])(?=[A-Z])|[_\s-]+", " ", name).strip().lower()


def stems(text: str) -> set[str]:
    """Rough enough that "descale" meets "descaling". Short words are mostly grammar."""
    return {word[:5] for word in re.findall(r"\w{4,}", text.casefold())}
