"""Withdrawals in each language. In the tables, " / " parts one message from the next."""

from types import SimpleNamespace

import pytest

from deskhand.language.prefixes import without_accents
from deskhand.language.tags import LANGUAGES
from deskhand.language.withdrawal import is_correction, may_be_withdrawal, only_withdraws, withdraws


def request(*names):
    return SimpleNamespace(names=names, details="Order: 301. Amount: 40.50")


REFUND = request("Refund an order", "custom_refund_order")
CANCELLATION = request("Скасувати замовлення", "custom_cancel_order")

# The first of each is the word that the server tells customers to answer with.
WITHDRAWALS = {
    "en": "withdraw / Cancel the refund of 40.50 / I've changed my mind",
    "de": "zurückziehen / Ich habe es mir anders überlegt / Bitte keine Erstattung",
    "uk": """відкликати / Відкличте мій запит / Скасуйте повернення коштів / Я передумала, не треба
        Вже не потрібно, дякую / Не повертайте гроші""",
    "es": """retirar / Quiero retirar mi solicitud / Cancela el reembolso del pedido 301
        Ya no quiero el reembolso / Olvídalo, gracias / ¿Puedes cancelar el reembolso?""",
    "fr": """retirer / Je retire ma demande / Annulez le remboursement / Laissez tomber, merci
        J'ai changé d'avis / Pouvez-vous annuler ma demande ? / Ne me remboursez pas""",
    "it": """ritirare / Ritiro la richiesta / Annullalo per favore / Non voglio più il rimborso
        Lascia stare, grazie / Ho cambiato idea""",
    "pt": """retirar / Cancela o reembolso / Não quero mais o reembolso / Deixa pra lá
        Mudei de ideia / Pode cancelar o pedido de reembolso""",
    "nl": """intrekken / Ik trek mijn verzoek in / Annuleer de terugbetaling / Laat maar zitten
        Ik heb me bedacht / Het hoeft niet meer""",
    "pl": """wycofaj / Wycofuję wniosek / Anuluj zwrot / Nie chcę już zwrotu / Nieważne, dzięki
        Rozmyśliłam się""",
    "tr": """geri çek / Talebimi geri çekiyorum / İadeyi iptal edin / İade istemiyorum
        Vazgeçtim, teşekkürler / İade yapmayın""",
}
OTHERS = {
    "en": "How do I withdraw / when can I stop / I don't want to cancel / I have no refund",
    "de": "Ich habe keine Erstattung / nicht erstattet / Bitte nicht zurückziehen",
    "uk": """ні / Скасуйте моє замовлення / Не треба скасовувати / Гроші ще не повернули
        Як відкликати запит? / не забудьте""",
    "es": """no / Cancela mi pedido / no quiero cancelar / No he recibido el reembolso / no retirar
        ¿Dónde puedo retirar el pedido? / Cancela el reembolso del pedido 302""",
    "fr": "non / Annulez ma commande / N'annulez pas / Toujours pas de remboursement",
    "it": "no / Annulla l'ordine / Non annullare / Vorrei ritirare l'ordine / Non ho il rimborso",
    "pt": "não / Cancela o meu pedido / Não cancele / Não recebi o reembolso / Vou retirar na loja",
    "nl": "nee / Annuleer mijn bestelling / Niet intrekken / Ik heb geen terugbetaling",
    "pl": "nie / Anuluj moje zamówienie / Nie anuluj / Nie dostałem zwrotu / Nie wycofuj",
    "tr": "hayır / Siparişimi iptal edin / İptal etmeyin / geri çekme / iptal etmek istemiyorum",
}


def messages(table):
    return [text.strip() for line in table.splitlines() for text in line.split(" / ")]


@pytest.mark.parametrize("language", LANGUAGES)
def test_a_request_can_be_taken_back(language):
    ways = str, str.upper, without_accents
    texts = [way(text) for text in messages(WITHDRAWALS[language]) for way in ways]

    assert [text for text in texts if not may_be_withdrawal(text)] == []
    assert [text for text in texts if not withdraws(text, REFUND)] == []
    assert [text for text in texts if not only_withdraws(text, [REFUND])] == []
    assert [text for text in messages(OTHERS[language]) if withdraws(text, REFUND)] == []


@pytest.mark.parametrize("language", LANGUAGES)
def test_the_word_that_the_server_names_works_for_any_request_and_after_any_question(language):
    word = messages(WITHDRAWALS[language])[0]

    assert withdraws(f"«{word}».", CANCELLATION)
    assert withdraws(word, request("Gift card"), prompt="Shall I cancel it?")


def test_cancel_urges_a_cancellation_on_and_do_not_cancel_takes_it_back():
    urging = """скасуйте / cancélalo / ya no lo quiero / annulez ma commande / annullalo
        não quero mais / annuleer het / anuluj / rezygnuję / iptal edin"""
    stopping = """не скасовуйте / не треба скасовувати / no lo canceles / no quiero cancelar
        n'annulez pas / non annullare / não cancele / niet annuleren / nie anuluj / iptal etmeyin"""

    assert [text for text in messages(urging) if withdraws(text, CANCELLATION)] == []
    assert [text for text in messages(stopping) if not withdraws(text, CANCELLATION)] == []


def test_giving_up_may_answer_the_assistants_question():
    texts = messages(
        "не треба / no hace falta / laissez tomber / laat maar / nie trzeba / gerek yok"
    )

    assert all(withdraws(text, REFUND) for text in texts)
    assert not any(withdraws(text, REFUND, prompt="A receipt?") for text in texts)


def test_an_ordinary_message_is_not_looked_at_closely():
    texts = """Where can I park? / Wann öffnen Sie? / Де припаркуватися? / ¿Dónde puedo aparcar?
        Où se garer ? / A che ora aprite? / Onde posso estacionar? / Waar kan ik parkeren?
        Gdzie zaparkować? / Ne zaman açıksınız?"""

    assert [text for text in [*messages(texts), ""] if may_be_withdrawal(text)] == []


@pytest.mark.parametrize(
    ("verdict", "texts"),
    [
        (True, "Вибачте, 45 / Perdón, quise decir 302 / Non, plutôt 45 / Anzi, 45 / Na verdade 45"),
        (True, "Ik bedoel 302 / Pomyłka, 302 / 301 değil, 302 / not #301"),
        (False, "І 302 теж / Y también el 302 / Et la 302 aussi / Anche il 302 / O 302 também"),
        (False, "En 302 ook / I jeszcze 302 / Bir de 302"),
        (None, "I'll go with 45 / 45 por favor / Quiero 5 más"),
    ],
)
def test_a_correction_is_told_from_a_second_wish(verdict, texts):
    assert [text for text in messages(texts) if is_correction([text]) is not verdict] == []
