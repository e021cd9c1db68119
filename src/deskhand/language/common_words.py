"""Common words that tell a sentence from a name, an address or a dish.

A detector's statistics find "spaghetti alla carbonara" as Italian as "dove posso parcheggiare".
Pronouns, auxiliaries, negations and question words make the difference. Articles and most
prepositions are left out, because names have them too. Russian is listed to tell it from
Ukrainian.
"""

import re
import unicodedata
from collections.abc import Mapping

from anyascii import anyascii

_SENTENCE_WORDS = {
    "en": """i i'm im i'd i've i'll my me we we're we'll our you you're u it it's its this that
        that's thats no never
        they there is are was were have has had do does did don't dont doesn't doesnt didn't didnt
        isn't hasn't haven't can can't cant cannot could would will won't should need want not
        what what's whats where where's when why how which who any still please pls english speak
        understand confirm""",
    "de": """ich mein meine meinen meinem meiner mir mich wir uns unser unsere du sie ihr ihre
        ihnen euch es das dass ist sind bin war wurde wird habe hab haben habt hat hätte kann
        können könnt kannst könnte möchte will würde muss soll brauche gibt geht nicht nichts kein
        keine keinen was wo wann warum wie wieviel welche wer noch schon auch bitte für zur zum mit
        ein eine einen deutsch verstehe spreche""",
    "uk": """я мій моя моє мої мого мене мені ми нас нам ви вас вам це є був була було маю хочу
        хотів хотіла можу можна можете треба потрібно потрібна потрібен не ні немає що де коли чому
        як скільки який яка які чи ще вже але або ласка підтверджую українською розумію буде
        будемо зараз дуже теж також якщо щоб""",
    "ru": """я мой моя моё мое мои моего меня мне мы нас нам вы вас вам это есть был была было хочу
        хотел хотела могу можно можете надо нужно нужна нужен не нет что где когда почему как
        сколько какой какая какие ли ещё еще уже но или пожалуйста подтверждаю по-русски понимаю
        будет будем сейчас очень тоже также если чтобы""",
    "es": """yo mi mis me nos usted ustedes su se es está están estoy soy son fue ha han he hay
        tengo tiene tienen tienes puedo puede pueden puedes podemos podría quiero quisiera queremos
        necesito no nada qué que dónde cuándo cuánto cuánta cómo cuál todavía aún ya pero muy favor
        una para confirmo español entiendo hablo""",
    "fr": """je j'ai jai j'aimerais mon ma mes me moi nous notre vous votre tu il ça ce c'est cest
        est est-ce sont suis ai avez avons été peux peut puis-je pouvez pouvez-vous avez-vous
        voudrais veux souhaite besoin faut ne n'ai n'est n'a pas rien jamais que quoi quel quelle
        où quand comment combien pourquoi une pour avec plaît svp français confirme""",
    "it": """io mio mia miei mi ci vi voi è c'è sono siete siamo ho ha hai avete abbiamo posso può
        puoi potete possiamo vorrei voglio devo serve bisogno non niente che cosa dove dov'è quando
        quanto come quale perché ancora già anche ma questo favore una confermo italiano
        capisco""",
    "pt": """eu meu minha meus me nós você vocês vc se é está estão estou sou são foi tenho tem têm
        há posso pode podem podemos poderia quero queria gostaria preciso consigo não nada que onde
        cadê quando quanto como qual ainda já muito favor um uma para pra confirmo português
        entendo entendi""",
    "nl": """ik mijn mn m'n mij me we wij ons onze je jullie u uw het dit dat er is zijn ben was
        heb hebt heeft hebben kan kun kunt kunnen wil wilt zou mag moet wordt niet niets geen wat
        waar wanneer waarom hoe hoeveel welke nog ook maar een voor graag alstublieft alsjeblieft
        nederlands""",
    "pl": """mój moja moje mojego mojej mnie mi się pan pani państwo jest są jestem był była mam ma
        macie mamy mogę może można możemy chcę chciałbym chciałabym potrzebuję proszę poproszę nie
        nic czy co gdzie kiedy dlaczego jak jaki jaka jakie ile jeszcze już dla potwierdzam
        polsku""",
    "tr": """ben benim bana beni biz bize siz sizin bu bir var yok değil mi mı mu mü miyim mıyım
        misiniz mısınız musunuz miyiz istiyorum istiyoruz lazım gerek ne nerede nereye nasıl neden
        niye kaç hangi kadar hâlâ için ama çok lütfen onaylıyorum türkçe""",
}
# These need company: alone with one more word, they may be a name, an order or "yes please".
_WEAK_WORDS = """will can ben mia mio pan ma han son mon me no una une um uma ein eine een para pra
    pour mit voor dla por per please pls bitte favor favore svp plaît graag alstublieft alsjeblieft
    proszę poproszę lütfen ласка пожалуйста"""
# Customers' usual subjects, which show a language but make no sentence.
_TOPIC_WORDS = {
    "en": "password help question order price cancel tomorrow today two three four five",
    "de": "hilfe frage bestellung preis tisch termin stornieren passwort morgen heute zwei vier",
    "uk": """допоможіть питання замовлення столик завтра двох добре особи персони година годину
        годин хвилин ранок ранку середу четвер суботу дитина шосту сьому восьму""",
    "ru": """помогите вопрос заказ столик завтра двоих хорошо человек человека персоны часа часов
        минут утро утра сегодня среду четверг субботу вечер ребенок""",
    "es": "ayuda pregunta pedido precio mesa reserva cancelar mañana hoy dos tres cuatro cinco",
    "fr": "aide question commande prix réservation annuler demain aujourd'hui deux trois quatre",
    "it": "aiuto domanda ordine prezzo tavolo prenotazione annullare domani oggi due tre quattro",
    "pt": "ajuda dúvida pedido preço mesa reserva cancelar amanhã hoje dois duas três quatro cinco",
    "nl": "hulp vraag bestelling prijs tafel reservering annuleren morgen vandaag twee drie vier",
    "pl": "pomocy pytanie zamówienie stolik rezerwacja anuluj jutro dziś dzisiaj dwóch osób",
    "tr": "yardım soru sipariş fiyat masa rezervasyon iptal iade yarın bugün iki dört kişilik",
}
# Another language's sentence words that are common here too, with another meaning.
_LOOKALIKES = {
    "es": "has mes",
    "fr": "nos son",
    "it": "il se no me su ne ai",
    "pt": "no do nos",
    "nl": "had want wie",
    "pl": "i do we ich",
    "tr": "para su",
}
# An article shows a sentence only at its start.
_ARTICLES = {
    "en": "the a an",
    "de": "der die das den",
    "es": "el la los las un",
    "fr": "le la les un",
    "it": "il lo la i gli le un",
    "pt": "o a os as",
    "nl": "de het",
}
# These languages often do without pronouns, and mark the person on the verb.
VERB_ENDINGS = {
    "uk": re.compile(r"\w{2}(?:[йиіає]те|[аиі]ти|[єи]мо|ться|[аи]л[иао]ся|[ую]є|йш(?:ов|л[аио]))$"),
    "pl": re.compile(
        r"\w{2}(?:[aiy][łl][ae]m|li[śs]my|[aei]my|[aj]cie|uj[ęe]|sz[łl][ao]|szed[łl])$"
    ),
    "tr": re.compile(
        r"[ıiuü]yor|\w[ae]bilir|\wm[ae]d[ıi]|\w{2}[dt][ıiuü][mk]$|[lr]d[ıiuü]$|c[ae][ğg][ıi]"
    ),
}
# The library knows little of what sets Ukrainian apart from Russian and its other neighbours.
UKRAINIAN_SPELLING = re.compile(
    r"[іїєґ]|'[яю]|ння|ття|[сцз]ьк|дж|йш|юйте|\bщо|[аиу]ти\b|\b(?:з|та)\b"
)
OTHER_CYRILLIC_SPELLING = re.compile(
    r"[ыэъёўђћџљњјќѓѕәғқңөұүһ]|тся|сс|(?:и[еия]|ая|ое|ать)\b|\b(?:и|с|к|из|от)\b"
)
# People say these in any language, so they never change a conversation's. A greeting counts for
# more than a browser's or a channel's hint, and the other courtesies for less.
_GREETINGS = {
    "en": "hello, good morning, good afternoon, good evening",
    "de": "hallo, guten tag, guten morgen, guten abend, moin, servus, grüß gott, grüezi",
    "uk": "привіт, вітаю, добрий день, доброго дня, добрий вечір, доброго вечора, доброго ранку",
    "ru": "привет, здравствуйте, добрый день, добрый вечер, доброе утро",
    "es": "hola, buenas, buenos días, buen día, buenas tardes, buenas noches",
    "fr": "bonjour, bonsoir, salut, coucou",
    "it": "ciao, buongiorno, buon giorno, buonasera, buona sera, salve",
    "pt": "olá, oi, bom dia, boa tarde, boa noite",
    "nl": "hallo, hoi, goedemorgen, goedemiddag, goedenavond, goedendag",
    "pl": "cześć, witam, dzień dobry, dobry wieczór",
    "tr": "merhaba, merhabalar, selam, günaydın, iyi günler, iyi akşamlar",
}
_COURTESIES = {
    "en": "yes, thanks, thank you, bye",
    "de": "nein, danke, vielen dank, danke schön, dankeschön, tschüss",
    "uk": "так, ні, дякую",
    "ru": "да, нет, спасибо",
    "es": "sí, gracias, muchas gracias, adiós",
    "fr": "oui, merci, merci beaucoup, au revoir",
    "it": "sì, grazie, grazie mille",
    "pt": "sim, obrigado, obrigada, muito obrigado, muito obrigada",
    "nl": "nee, bedankt, dank je, dank u, dank je wel, dank u wel, dankjewel",
    "pl": "tak, dziękuję, dzięki",
    "tr": "evet, hayır, teşekkürler, çok teşekkürler, teşekkür ederim",
}
_INTERNATIONAL = """ok, okay, okey, ок, hi, hey, ja, sorry, no problem, super, cool, top, test, lol,
    oh my god, mamma mia, c'est la vie"""


def _index(entries: Mapping[str, list[str]]) -> dict[str, tuple[str, ...]]:
    """Map each entry, with and without its diacritics, to its languages in the lists' order."""
    found: dict[str, tuple[str, ...]] = {}
    for language, words in entries.items():
        for word in words:
            # Without their marks, the shortest are other words: "è" and "e", "où" and "ou".
            is_plain_too = len(word) > 2 and "LATIN" in unicodedata.name(word[0])
            for spelling in {word, anyascii(word) if is_plain_too else word}:
                found[spelling] = tuple(dict.fromkeys([*found.get(spelling, ()), language]))
    return found


def _phrases(text: str) -> list[str]:
    return [" ".join(phrase.split()) for phrase in text.split(",")]


SENTENCE_WORDS = _index({code: words.split() for code, words in _SENTENCE_WORDS.items()})
WEAK_WORDS = frozenset(_index({"": _WEAK_WORDS.split()}))
TOPIC_WORDS = _index({code: words.split() for code, words in _TOPIC_WORDS.items()})
LOOKALIKES = _index({code: words.split() for code, words in _LOOKALIKES.items()})
ARTICLES = _index({code: words.split() for code, words in _ARTICLES.items()})
GREETINGS = _index({code: _phrases(text) for code, text in _GREETINGS.items()})
COURTESIES = (
    dict.fromkeys(_phrases(_INTERNATIONAL), ())
    | _index({code: _phrases(text) for code, text in _COURTESIES.items()})
    | GREETINGS
)
