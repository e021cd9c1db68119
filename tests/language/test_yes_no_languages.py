"""Answers in each of the ten languages. In the tables, " / " parts one message from the next."""

import unicodedata

import pytest

from deskhand.language.prefixes import without_accents
from deskhand.language.tags import LANGUAGES
from deskhand.language.yes_no import only_agrees, plain_answer, tries_to_answer

BOOK, CANCEL = ("Book a table", "custom_book_table"), ("Cancel booking", "custom_cancel_booking")

YES = {
    "en": """Yes / Yes, I confirm / yep, that's right / Sounds good to me / yesss / ok thanks :)
        Hi, yes please go ahead. Thank you very much for your help! / yes👍 / **Yes**""",
    "de": """Ja / Ja, das passt so / Ja, bestätige / ja bestaetigt / Alles klar, danke / Jaaa
        Sehr gerne / Das ist richtig / Ja, machen Sie das bitte / Ausführen
        Ja, führen Sie das aus""",
    "uk": """Так / Так, підтверджую / так, все вірно / Добре, дякую)) / Гаразд / Згодна / Звісно!
        Так, будь ласка / ок / Да, все правильно / Підтверджую / Тааак / так-так / Давайте / +
        Виконуйте / так, виконати / Ага / Це все вірно / Так, це все / Підтверджую дані""",
    "es": """Sí / Sí, confirmo / ¡Sí, por favor! / Vale, gracias / De acuerdo / Claro que sí
        Sí, está bien / si esta bien gracias / Sí, adelante / Dale / Todo correcto / siii
        Muy bien / Sí, confirmo los datos / Sí, eso es todo""",
    "fr": """Oui / Oui, c'est bon / Oui, je confirme / D’accord, merci / daccord / Oui, allez-y
        C'est parfait / Ça me va / oui svp / Oui, c'est bien ça / Ça marche / Tout à fait
        Très bien / oui allez / Oui, je confirme ces informations""",
    "it": """Sì / Sì, va bene / Sì, confermo / si' grazie / Certo / D'accordo / Va benissimo
        Sì, è tutto corretto / Ok, proceda pure / Esatto / Perfetto, grazie mille""",
    "pt": """Sim / Sim, pode ser / Sim, confirmo / Tá bom / Claro / Isso mesmo / Está tudo certo
        Pode sim / Sim, por favor / Beleza, obrigado / Com certeza / Pode confirmar / Pode ser
        Pode continuar / Sim, confirmo os dados""",
    "nl": """Ja / Ja, dat klopt / Ja graag / Ja hoor / Akkoord / Is goed / Prima, bedankt / Oké
        Ja, doe maar / Klopt helemaal / Jazeker / Ja, ik bevestig het / ja a.u.b. / Helemaal top""",
    "pl": """Tak / Tak, potwierdzam / Tak, poproszę / Zgadza się / Dobrze, dziękuję / Jasne
        Tak, wszystko się zgadza / W porządku / No jasne / Pewnie, że tak / Tak, może być
        Może być / No tak / No dobra / Niech będzie / Proszę to zrobić / Tak, potwierdzam dane""",
    "tr": """Evet / Evet, onaylıyorum / Tamam / Evet lütfen / Olur, teşekkürler / Tabii ki
        Evet, doğru / Uygundur / EVET, HER ŞEY DOĞRU / TABİİ / Tamamdır, sağ olun""",
}
NO = {
    "en": "No / No, thanks / nope / Absolutely not / No, that's wrong / nooo",
    "de": "Nein / Nein, danke / Lieber nicht / Nein, das stimmt nicht / Auf keinen Fall",
    "uk": "Ні / Ні, дякую / Не треба / та ні / Ні, не потрібно / нi / Не підтверджую / нє",
    "es": "No / No, gracias / Mejor no / No, no quiero / Claro que no / No confirmo / No está bien",
    "fr": "Non / Non merci / Pas du tout / Non, laissez tomber / Non c'est bon / Ne validez pas",
    "it": "No / No, grazie / Meglio di no / Non va bene / No, lascia stare / Non confermo",
    "pt": "Não / Não, obrigado / Melhor não / Não quero / Deixa pra lá / Não confirmo",
    "nl": "Nee / Nee, bedankt / Liever niet / Laat maar / Nee, dat klopt niet / Doe maar niet",
    "pl": "Nie / Nie, dziękuję / Jednak nie / no nie / Nie chcę / Nie potwierdzam",
    "tr": "Hayır / Hayır, teşekkürler / Yok / İstemiyorum / Vazgeçtim / Onaylamıyorum / Kalsın",
}
HEDGED = {
    "en": "maybe / I think so / yes, I guess / hmm ok / yeah right / yes 🤔",
    "de": "vielleicht / ja, ich glaube schon / ja ja / jein / stimmt das / na gut",
    "uk": "мабуть так / ну так / напевно / думаю, так / наче все вірно / можливо",
    "es": "creo que sí / supongo que sí / puede ser / tal vez / en principio sí / sí, creo",
    "fr": "je pense que oui / peut-être / oui, sans doute / mouais / a priori oui / oui je crois",
    "it": "credo di sì / forse / direi di sì / sì, forse / può darsi / mah, ok",
    "pt": "acho que sim / talvez / pois não / pois sim / em princípio sim / se calhar sim",
    "nl": "denk het wel / ja, denk ik / misschien / waarschijnlijk wel / klopt dat / ja, ja",
    "pl": "chyba tak / no, tak / raczej tak / pewnie tak / może / myślę, że tak",
    "tr": "sanırım evet / galiba / olabilir / belki / evet herhalde / doğru gibi",
}
NEITHER = {
    "en": """yes but / yes and / yes, if it is free / yes :( / thanks / is that right / yes, for 5
        ok bye / noon / jeep""",
    "de": "ja, aber / ja? / danke / ja, wenn es geht / ja nein / ja, morgen / nicht sicher",
    "uk": """так ні / да нет / так? / так, але о 20:00 / дякую / так чи ні / так, якщо можна
        не знаю / і так / так( / будь ласка / все, дякую / це все, дякую / це / усе""",
    "es": """sí, pero / ¿sí? / ¿está bien / gracias / si puedes / sí y no / no sé / sí, a las 9
        si está bien, adelante / confirmo si es correcto / sí, y / no hay problema / bueno
        vale, si puede hacerlo / eso es todo, gracias / venga ya / vale ya / ya va / si eso""",
    "fr": """oui mais / oui ? / merci / si c'est bon / oui, si possible / c'est bon, merci
        oui et non / pas de problème / oui, pour 3 / je ne sais pas""",
    "it": """sì, ma / sì? / grazie / si può / sì, se possibile / non so / va bene così / sì però
        ok ciao""",
    "pt": """sim, mas / sim? / obrigado / pode ser amanhã / não sei / sim, se der / sim, no sábado
        valeu / pode ser que sim / pode ser?""",
    "nl": """ja maar / ja, maar / ja? / bedankt / ja nee / het is goed zo / ja, als het kan
        ja, doe het maar niet vandaag / ook / evt / ja hallo""",
    "pl": "tak, ale / tak? / dziękuję / nie wiem / tak czy nie / ja nie / czy tak / nie tak",
    "tr": """evet ama / evet mi / tamam mı / doğru mu / sağ ol / ne / tamam kalsın / emin değilim
        evet? / tamam değil / yok tamam""",
}
# Titles of a tool that books and of one that cancels, with a yes and a no that name each action.
BOOKING = {
    "en": ("Book a table", "yes, book the table / Yes, please book it", "no, don't book it"),
    "de": ("Tisch reservieren", "Ja, bitte den Tisch reservieren / Ja, buchen Sie", "nicht buchen"),
    "uk": ("Бронювання столика", "так, бронюйте / Так, забронюйте столик", "не бронюйте"),
    "es": ("Reservar una mesa", "sí, resérvala / Sí, confirmo la reserva", "no la reserve"),
    "fr": ("Réserver une table", "oui, réservez-la / Oui, vous pouvez réserver", "ne réservez pas"),
    "it": ("Prenota un tavolo", "sì, prenotalo / Sì, prenoti pure", "no, non prenotare"),
    "pt": ("Reserva de mesa", "sim, pode reservar / Sim, reserve a mesa", "não reserve"),
    "nl": ("Tafel reserveren", "ja, reserveer maar / Ja, graag boeken", "nee, niet reserveren"),
    "pl": ("Rezerwacja stolika", "tak, rezerwuj / Tak, proszę zarezerwować", "nie rezerwuj"),
    "tr": ("Masa rezervasyonu", "evet, ayırtın / Evet, rezervasyonu yapın", "hayır, ayırtmayın"),
}
CANCELLING = {
    "en": ("Cancel a booking", "yes, cancel it / Yes, cancel my reservation", "don't cancel it"),
    "de": ("Reservierung stornieren", "Ja, stornieren Sie die Buchung", "bitte nicht stornieren"),
    "uk": ("Скасувати бронювання", "так, скасуйте / Так, скасовуйте бронювання", "не скасовуйте"),
    "es": ("Cancelación de la reserva", "sí, cancélala / Sí, anule la reserva", "no la cancele"),
    "fr": ("Annuler la réservation", "oui, annulez-la / Oui, je veux l'annuler", "n'annulez pas"),
    "it": ("Annulla prenotazione", "sì, annullala / Sì, confermo la disdetta", "non annullarla"),
    "pt": ("Cancelar reserva", "sim, pode cancelar / Sim, cancele a reserva", "não cancele"),
    "nl": (
        "Reservering annuleren",
        "ja, annuleer maar / Ja, graag annuleren",
        "niet annuleren",
    ),
    "pl": ("Anuluj rezerwację", "tak, anuluj / Tak, proszę odwołać rezerwację", "nie anuluj"),
    "tr": ("Rezervasyonu iptal et", "evet, iptal edin / Evet, iptal et lütfen", "iptal etmeyin"),
}
CANCEL_ALONE = "cancel / stornieren / скасувати / cancelar / annuler / annulla / annuleren / anuluj"


def messages(table):
    return [text.strip() for line in table.splitlines() for text in line.split(" / ")]


def as_typed(table):
    """Return each message as it stands, in capitals, decomposed, and without its accents."""
    ways = str, str.upper, lambda text: unicodedata.normalize("NFD", text), without_accents
    return [way(text) for text in messages(table) for way in ways]


def other_than(answer, texts, *names, **kind):
    return [text for text in texts if plain_answer(text, *names, **kind) is not answer]


@pytest.mark.parametrize("language", LANGUAGES)
def test_a_natural_yes_or_no_counts_and_a_hedged_one_does_not(language):
    for names in (), BOOK, CANCEL:
        assert other_than(True, as_typed(YES[language]), *names, language=language) == []
        assert other_than(False, as_typed(NO[language]), *names, language=language) == []
        assert other_than(None, as_typed(HEDGED[language]), *names) == []
        assert other_than(None, as_typed(NEITHER[language]), *names) == []


@pytest.mark.parametrize("language", LANGUAGES)
def test_a_hedge_is_asked_about_again_and_a_change_goes_to_the_model(language):
    assert [text for text in messages(HEDGED[language]) if not tries_to_answer(text, *BOOK)] == []
    assert not tries_to_answer(messages(NEITHER[language])[0], *BOOK)


@pytest.mark.parametrize("language", LANGUAGES)
def test_the_verb_has_to_be_the_tools_own_whatever_language_its_title_is_in(language):
    for own, other in (BOOKING, CANCELLING), (CANCELLING, BOOKING):
        _, yes, no = own[language]
        for title, *_ in own.values():
            assert other_than(True, as_typed(yes), title) == [], title
            assert other_than(False, as_typed(no), title) == [], title
        for title, *_ in other.values():
            assert other_than(None, messages(f"{yes} / {no}"), title) == [], title


def test_cancel_is_a_no_except_to_a_question_about_cancelling():
    texts = messages(f"{CANCEL_ALONE} / İptal")
    assert other_than(None, texts, *CANCEL) == []
    assert other_than(False, texts, *BOOK) == ["stornieren"]  # that may mean an earlier booking


def test_not_wanting_it_refuses_a_booking_but_not_a_cancellation():
    texts = messages("I don't want it / ya no lo quiero / não quero mais / Rezygnuję / відмовляюсь")
    assert other_than(False, texts, *BOOK) == []
    assert other_than(None, texts, *CANCEL) == []


@pytest.mark.parametrize(
    ("text", "names", "answer"),
    [
        ("sí, confirmo la reserva", CANCEL, None),
        ("так, підтверджую бронювання", CANCEL, None),
        ("evet, rezervasyonu onaylıyorum", CANCEL, None),
        ("sí, cancela la solicitud", CANCEL, None),
        ("ja, maar annuleer het", CANCEL, None),
        ("oui, annulez la commande", CANCEL, None),
        ("oui, annulez la commande", ("Замовлення: скасування",), True),
        ("la reserva", BOOK, None),
        ("agenda", BOOK, None),
        ("ok, qué reserva", BOOK, None),
        ("Já", BOOK, None),
        ("quiero reservar", BOOK, None),
        ("Забронювати столик", BOOK, None),
        ("Бронюйте", BOOK, True),
        ("no, resérvala", BOOK, None),
        ("sí, resérvala", ("Liberar reserva", "custom_cancel_booking"), None),
        ("sí, cancélala", ("Liberar reserva", "custom_cancel_booking"), True),
        ("sí, resérvala", ("Mesa para hoy", "custom_book_table"), True),
        ("sí, actívala", ("Activar la tarjeta",), True),
        ("sí, actívala", ("Desactivar la tarjeta",), None),
        ("так, оплатіть", ("Оплатити рахунок",), True),
        ("Ja, bitte aktivieren", ("Karte aktivieren",), True),
        ("ok, adres değiştirme", ("Adres değiştirme",), None),  # also "don't change the address"
        ("tamam, iptal etme", ("Sipariş iptal etme",), None),
    ],
)
def test_a_yes_names_nothing_but_the_request(text, names, answer):
    assert plain_answer(text, *names) is answer


def test_a_repeat_needs_the_word_yes():
    explicit = (
        "Так / Підтверджую / Sí, claro / Je confirme / Sì / Sim / Jazeker / Tak / Onaylıyorum"
    )
    pleased = "Добре / Perfecto / Parfait / Va bene / Beleza / Prima / Dobrze / Tamam / 👍"
    assert other_than(True, messages(explicit), *BOOK, repeat=True) == []
    assert other_than(None, messages(pleased), *BOOK, repeat=True) == []


def test_a_list_needs_a_yes_to_all_of_it():
    whole = """так, обидва / sí, las dos / sí, cancélalas / oui, les deux / oui, annulez-les
        sì, entrambe / sim, ambas / ja, allebei / tak, obie / evet, ikisini de / ja, beide
        yes, cancel both bookings / yes, cancel the bookings / так, скасуйте"""
    one = """так, скасуйте його / sí, cancélala / sí, esa / oui, annulez-la / oui, celle-là
        sì, annullala / sim, cancele a reserva / ja, deze / tak, anuluj ją / evet, onu iptal et
        yes, cancel the booking / no, don't cancel that one"""
    assert other_than(True, messages(whole), *CANCEL, several=True) == []
    assert other_than(None, messages(one), *CANCEL, several=True) == []


def test_the_words_of_an_answer_come_from_one_language():
    assert other_than(True, messages("ok merci / tamam thanks / ok, дякую / yes, gracias")) == []
    assert other_than(None, messages("ja tak / si da / no sim / oui gracias / da / tak si")) == []


@pytest.mark.parametrize(
    ("text", "language", "elsewhere"),
    [("y", "es", True), ("Ja", "pl", True), ("No.", "pl", False), ("ja", "pt", True)],
)
def test_a_word_that_means_something_else_to_the_customer_is_no_answer(text, language, elsewhere):
    assert plain_answer(text, language=language) is None
    assert plain_answer(text, language="en") is elsewhere


def test_thanks_are_no_consent_but_stop_nothing():
    thanks = "дякую! / muchas gracias / merci beaucoup / grazie / obrigada / dank u wel / dzięki"
    texts = messages(f"{thanks} / çok sağ ol / 🙏")
    assert other_than(None, texts) == []
    assert [text for text in texts if not only_agrees(text)] == []
    assert not any(
        map(only_agrees, ["", "no, gracias", "дякую, не треба", "merci mais", "yok sağ ol"])
    )
