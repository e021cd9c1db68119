"""Reduces a customer's question to what it is about, in all languages at once."""

import regex

from deskhand.language import terms
from deskhand.language.common_words import ARTICLES, COURTESIES, GREETINGS, SENTENCE_WORDS
from deskhand.language.cues import find_cues
from deskhand.language.words import split_words

# Beside the words of any sentence: prepositions, conjunctions, and the verbs of asking a business.
_ASKING_WORDS = {
    "en": """about after all also am and anything anyone as at available be been before being but by
        for from get getting got he her here him his if in into just know like looking many may
        might much of offer offers on or other please possible provide really she so some someone
        something somewhere tell than their them then these those to too us use very way with
        wondering your yours""",
    "de": """aber als am an auch auf aus bei beim bekomme bekommen bieten bietet bis bräuchte da
        darf dem denn des diese diesem diesen dieser dieses doch dürfen eigentlich einem einer eines
        er etwas eure euer gern gerne hätten ihrem ihren ihrer im in ins jemand könnten machen macht
        mal man meinem meiner meines möchten möglich müssen nach ob oder sein sich so suche um und
        unter viel vom von vor werden wissen wollte würden zu über""",
    "es": """a al algo algún alguna como con cuántos cuántas de del desde en esta este esto gustaría
        hacer le les lo más nuestra nuestro o ofrecen por posible saber si sobre sus te tu unas unos
        y""",
    "fr": """à au aux ces cet cette chez dans de des du en et faire faites leur mais on ou par
        peuvent possible proposez puis qu quelles quels qui sa savoir se ses si sur vos y êtes""",
    "it": """a agli ai al alla alle allo con da dal dalla degli dei del della delle di e fare fate
        in nel nella o offrite per possibile quali questa sapere se si su sul sulla uno vostra
        vostro""",
    "pt": """algum alguma ao aos com da das de do dos e em essa esse esta este fazem fazer isso mais
        na nas oferecem ou pela pelo por possível quais saber seu sobre sua""",
    "nl": """aan als bieden bij dan deze die en graag iemand iets in met mogelijk naar of om op over
        te tot uit van weten worden zich""",
    "pl": """a albo ale do i ich jakiś jakieś lub możliwe możliwość na o od oferujecie po przez przy
        ta tego ten to u w was we z za ze że""",
    "tr": """acaba da de daha diye gibi ile ise ki mümkün musun o olan olarak olur ve veya ya şu""",
    "uk": """а б би біля в від для до ж з за зробити і із й на по при про робите робити та у ця цей
        якого""",
}
_STOP_WORDS = frozenset(
    part
    for words in (
        *SENTENCE_WORDS,
        *ARTICLES,
        *_ASKING_WORDS.values(),
        *(phrase for phrase in COURTESIES if " " not in phrase),
    )
    for part in terms.split_words(words)
)
_CLAUSE = regex.compile(r"(?:[^.,!?;\n]|[.,](?=\S))+[.,!?;]*")
# Addresses, and words with three digits or more. `5G` and `2FA` are subjects.
_DETAIL = regex.compile(r"(?<!\S)(?:https?://|[^\s@]+@|(?:[^\s\d]*\d){3})\S*?(?=[.,!?;]*(?:\s|$))")
_GREETING = regex.compile(r"(?i)^\L<greetings>\b\W*", greetings=[*GREETINGS, "hi", "hey"])
_CAPITALISED = r"\p{Lu}[\p{L}'-]*"
_NAME = regex.compile(rf"{_CAPITALISED}(?: {_CAPITALISED}){{0,2}}[\s.,!]*")
_NAMING = """my name is, this is, mein name ist, ich heiße, hier ist, me llamo, je m'appelle,\
 mi chiamo, meu nome é, mijn naam is, nazywam się, adım, мене звати"""
# After these, one word may be what the customer is: "Ich bin Student".
_BEING = "i'm, i’m, i am, ich bin, soy, je suis, sono, sou, ik ben, jestem, ben, це"
_INTRODUCTION = regex.compile(
    rf"(?:(?i:\L<naming>)|(?i:\L<being>) {_CAPITALISED}) {_NAME.pattern}",
    naming=_NAMING.split(", "),
    being=_BEING.split(", "),
)


def without_courtesies(text: str) -> str:
    """Return a question without greetings, thanks, names in them, addresses and long numbers."""
    kept: list[str] = []
    follows_courtesy = False
    for whole in filter(None, map(str.strip, _CLAUSE.findall(_DETAIL.sub("", text)))):
        clause = _GREETING.sub("", whole)
        may_be_name = clause != whole or (follows_courtesy and kept)  # "Hi Ada", "Thanks, Mia"
        is_name = _INTRODUCTION.fullmatch(clause) or (may_be_name and _NAME.fullmatch(clause))
        follows_courtesy = _is_courtesy(whole)
        if not (follows_courtesy or is_name):
            kept.append(clause)
    return " ".join(" ".join(kept).split()) or text


def keywords(text: str) -> list[str]:
    """Return the words that say what a question is about, or all if it has no such word."""
    words = terms.split_words(text)
    telling = (word for word in words if len(word) > 1 and not word.isdigit())
    return [word for word in telling if word not in _STOP_WORDS] or words


def _is_courtesy(clause: str) -> bool:
    words = split_words(clause)
    polite = [cue for cue in find_cues(words) if cue.role in ("small_talk", "thanks")]
    known = {at for cue in polite for at in range(cue.start, cue.end)}
    return bool(polite) and not any(w.isalnum() for at, w in enumerate(words) if at not in known)
