"""Cuts a reply of staff's down to what holds for every customer.

A document that says "I have refunded you" would make the assistant say so to everyone. The rules
know English and German.
"""

import regex

_SENTENCE_END = r"(?<=(?<!\b(?:\d\d?|\p{L}|Nr|No|ca|Dr|Mrs?|Ms|St|[Ss]tr))\.|[!?]) +(?!\p{Ll})"
_SENTENCES = regex.compile(rf"({_SENTENCE_END}|\s*\n\s*)")
_BETWEEN_CLAUSES = regex.compile(r",? (?:and|but|so|und|aber) |[,;] | [-–—] ")
_NEW_THOUGHT = regex.compile(r",? (?:and|but|und|aber) |; | [-–—] ")
_STARTS_CLAUSE = regex.compile(r"(?i)(?:yes|no|we|our|it|there|ja|nein|wir|unser\w*|es)\b")
_FILLER = r"(?: (?:just|now|also|already|gladly|gone ahead and|go ahead and))*"
_DONE = (
    r"refunded|credited|cancell?ed|(?:re)?booked|reserved|added|applied|issued|waived|(?:re)?sent"
    r"|e-?mailed|changed|updated|moved|arranged|noted|forwarded|escalated|processed|upgraded|put"
)
_DO = (
    r"refund|credit|cancel|(?:re)?book|reserve|add|apply|issue|waive|(?:re)?send|e-?mail|change"
    r"|update|move|arrange|forward|escalate|process|upgrade|put|call|give"
)
_ERLEDIGT = (
    r"(?:zurück)?erstattet|gutgeschrieben|storniert|(?:um)?gebucht|reserviert|(?:zu)?geschickt"
    r"|(?:zu)?gesendet|geändert|veranlasst|vermerkt|notiert|eingetragen|weitergeleitet|überwiesen"
)
_TUE = r"erstatte|storniere|buche|reserviere|schicke|sende|schreibe|ändere|überweise|schenke|rufe"
_IHNEN = r"(?:ihnen|ihre?[mnrs]?|sie|di(?:r|ch)|deine?[mnrs]?|euch)"
_FOR_ONE_CUSTOMER = regex.compile(
    rf"(?i)\b(?:i(?:['’]ve| have)?{_FILLER} (?:{_DONE})|i(?:['’]ll| will){_FILLER} (?:{_DO})"
    rf"|we(?:['’]ve| have)?{_FILLER} (?:{_DONE}) (?:you|(?:(?!our )\S+ ){{0,3}}your)"
    r"|as a (?:one-off|one-time|gesture|goodwill)|(?<!\b(?:at|by) )this (?:time|once)(?! of)"
    r"|ma[dk](?:e|ing) an exception"
    rf"|(?:ich habe?|habe? ich|(?:wir haben|haben wir) {_IHNEN})\b.*\b(?:{_ERLEDIGT})"
    rf"|ich (?:{_TUE})|(?:{_TUE}) ich|ausnahmsweise|aus kulanz|dies(?:es )?mal)\b"
)
_CONDITION = regex.compile(r"(?i)\b(?:if|when|once|wenn|falls|sobald)\b(?<!this once)")
_PLEASANTRY = regex.compile(
    r"(?i)(?:(?:and |i['’]m |we['’]re |so )*(?:sorry|apologies) (?:for|about) the \w+(?: reply)?"
    r"|(?:thanks|thank you) for [\w ]{1,30}(?:,? and sorry for the \w+)?"
    r"|(?:i )?hope (?:that|this) helps"
    r"|(?:please |just )?let (?:me|us) know if .{0,30}(?:anything else|questions).{0,20}"
    r"|(?:is there )?anything else (?:i|we) can .{0,30}"
    r"|if you have any (?:\w+ )?questions,? (?:please |just )?(?:let|feel|do).{0,40}"
    r"|(?:bitte )?entschuldigen? (?:sie )?(?:bitte )?die (?:späte antwort|wartezeit|verspätung)"
    r"|(?:bei|für) (?:weiteren? |rück)?fragen .{0,40}(?:verfügung|melden(?: sie sich)?(?: gerne?)?)"
    r"|ich hoffe, (?:das hilft|ich konnte).{0,30})[.!?]*"
)


def general_part(reply: str) -> str:
    """Return a reply without its pleasantries, and without what is done for this one customer."""
    parts = _SENTENCES.split(reply)
    text = ""
    for sentence, gap in zip(parts[::2], [*parts[1::2], ""], strict=True):
        if kept := _general_clauses(sentence):
            text += kept + gap
        elif "\n" in gap:
            text = text.rstrip() + gap
    return text.strip()


def _general_clauses(sentence: str) -> str:
    if _PLEASANTRY.fullmatch(sentence):
        return ""
    if not (found := _FOR_ONE_CUSTOMER.search(sentence)):
        return sentence
    if _CONDITION.search(sentence, 0, found.start()):  # "If it breaks, I'll send another" is a rule
        return sentence
    earlier = list(_BETWEEN_CLAUSES.finditer(sentence, 0, found.start()))
    before = f"{sentence[: earlier[-1].start()]}." if earlier else ""
    rests = (sentence[each.end() :] for each in _NEW_THOUGHT.finditer(sentence, found.end()))
    after = _general_clauses(next(filter(_STARTS_CLAUSE.match, rests), ""))
    return f"{before} {after[:1].upper()}{after[1:]}".strip()
