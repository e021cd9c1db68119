"""Common words that tell a sentence from a name, an address or a dish.

A detector's statistics find "spaghetti alla carbonara" as Italian as "dove posso parcheggiare".
Pronouns, auxiliaries, negations and question words make the difference. Articles and most
prepositions are left out, because names have them too. A word that is common in two of these
languages belongs in both lists, or in neither. Russian is listed to tell it from Ukrainian.
"""

import unicodedata
from collections.abc import Mapping

from anyascii import anyascii

_SENTENCE_WORDS = {
    "en": """i i'm im i'd i've i'll my me we we're we'll our you you're u it it's its this that
        they there is are was were have has had do does did don't dont doesn't doesnt didn't didnt
        isn't hasn't haven't can can't cant cannot could would will won't should need want not
        what what's whats where where's when why how which who any still please pls english""",
    "de": """ich mein meine meinen meinem meiner mir mich wir uns unser unsere du sie ihr ihre
        ihnen euch es das dass ist sind bin war wurde wird habe hab haben habt hat hätte kann
        können könnt kannst könnte möchte will würde muss soll brauche gibt geht nicht nichts kein
        keine keinen was wo wann warum wie wieviel welche wer noch schon auch bitte für zur zum mit
        ein eine einen deutsch""",
    "uk": """я мій моя моє мої мого мене мені ми нас нам ви вас вам це є був була було маю хочу
        хотів хотіла можу можна можете треба потрібно потрібна потрібен не ні немає що де коли чому
        як скільки який яка які чи ще вже але або ласка підтверджую українською""",
    "ru": """я мой моя моё мое мои моего меня мне мы нас нам вы вас вам это есть был была было хочу
        хотел хотела могу можно можете надо нужно нужна нужен не нет что где когда почему как
        сколько какой какая какие ли ещё еще уже но или пожалуйста подтверждаю по-русски""",
    "es": """yo mi mis me nos usted ustedes su se es está están estoy soy son fue ha han he hay
        tengo tiene tienen tienes puedo puede pueden puedes podemos podría quiero quisiera queremos
        necesito no nada qué que dónde cuándo cuánto cuánta cómo cuál todavía aún ya pero muy favor
        una para confirmo español""",
    "fr": """je j'ai jai j'aimerais mon ma mes me moi nous notre vous votre tu il ça ce c'est cest
        est est-ce sont suis ai avez avons été peux peut puis-je pouvez pouvez-vous avez-vous
        voudrais veux souhaite besoin faut ne n'ai n'est n'a pas rien jamais que quoi quel quelle
        où quand comment combien pourquoi mais une pour avec plaît svp français""",
    "it": """io mio mia miei mi ci vi voi è c'è sono siete siamo ho ha hai avete abbiamo posso può
        puoi potete possiamo vorrei voglio devo serve bisogno non niente che cosa dove dov'è quando
        quanto come quale perché ancora già anche ma questo favore una confermo italiano""",
    "pt": """eu meu minha meus me nós você vocês vc se é está estão estou sou são foi tenho tem têm
        há posso pode podem podemos poderia quero queria gostaria preciso consigo não nada que onde
        cadê quando quanto como qual ainda já muito favor um uma para pra confirmo português""",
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
# People say these in any language. They can give a conversation its first language, and never
# change it. "Hi", "ok", "no" and "sorry" tell nothing at all.
_COURTESIES = {
    "en": """hello, good morning, good afternoon, good evening, thanks, thank you, yes, bye""",
    "de": """hallo, guten tag, guten morgen, guten abend, moin, servus, grüß gott, grüezi, danke,
        vielen dank, danke schön, dankeschön, nein, tschüss""",
    "uk": """привіт, вітаю, добрий день, доброго дня, добрий вечір, доброго вечора, доброго ранку,
        дякую, так, ні""",
    "ru": """привет, здравствуйте, добрый день, добрый вечер, доброе утро, спасибо, нет""",
    "es": """hola, buenas, buenos días, buen día, buenas tardes, buenas noches, gracias,
        muchas gracias, adiós""",
    "fr": """bonjour, bonsoir, salut, coucou, merci, merci beaucoup, oui, au revoir""",
    "it": """ciao, buongiorno, buon giorno, buonasera, buona sera, salve, grazie, grazie mille""",
    "pt": """olá, oi, bom dia, boa tarde, boa noite, obrigado, obrigada, muito obrigado,
        muito obrigada, sim""",
    "nl": """hallo, hoi, goedemorgen, goedemiddag, goedenavond, goedendag, bedankt, dank je,
        dank u, dank je wel, dank u wel, dankjewel, nee""",
    "pl": """cześć, witam, dzień dobry, dobry wieczór, dziękuję, dzięki, tak""",
    "tr": """merhaba, merhabalar, selam, günaydın, iyi günler, iyi akşamlar, teşekkürler,
        çok teşekkürler, teşekkür ederim, evet, hayır""",
}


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


SENTENCE_WORDS = _index({code: words.split() for code, words in _SENTENCE_WORDS.items()})
COURTESIES = _index(
    {code: [each.strip() for each in phrases.split(",")] for code, phrases in _COURTESIES.items()}
)
