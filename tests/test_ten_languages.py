"""One guest's night in each language: a confirmed booking, its receipt, and a handoff."""

import re
from dataclasses import dataclass
from datetime import UTC, date, datetime

import pytest
import time_machine
from babel.dates import format_date

from deskhand.conversations.sentences import standard_sentences
from deskhand.language.detection import load_detector
from deskhand.language.tags import LANGUAGES
from tests.support.loopback import json_answer
from tests.support.scripted import call, calls, says
from tests.support.server import Chat
from tests.support.shop import booking_tool
from tests.support.widget import Visitor, add_widget


@dataclass
class Words:
    wish: str
    yes: str
    label: str
    day: str
    receipt: str
    parking: str
    answer: str


WORDS = {
    "en": Words(
        "Hello, I would like a table for Friday",
        "Yes, that's right, thanks",
        "Table booking",
        "Day of the visit",
        "Your table is waiting for you on",
        "Where do I park?",
        "You can leave the car behind the house.",
    ),
    "de": Words(
        "Hallo, ich hätte gern einen Tisch für Freitag",
        "Ja, das passt so",
        "Tischreservierung",
        "Tag des Besuchs",
        "Ihr Tisch wartet auf Sie am",
        "Wo kann ich parken?",
        "Sie können das Auto hinter dem Haus abstellen.",
    ),
    "uk": Words(
        "Добрий вечір, хочу забронювати столик на п'ятницю",
        "Так, підтверджую",
        "Бронювання столика",
        "День візиту",
        "Ваш столик чекає на вас:",
        "Де можна припаркуватися?",
        "Авто можна залишити за будинком.",
    ),
    "es": Words(
        "Hola, quiero una mesa para el viernes",
        "Sí, confirmo",
        "Reserva de mesa",
        "Día de la visita",
        "Su mesa le espera el",
        "¿Dónde puedo aparcar?",
        "Puede dejar el coche detrás de la casa.",
    ),
    "fr": Words(
        "Bonsoir, je voudrais une table pour vendredi",
        "Oui, c'est bon, merci",
        "Réservation de table",
        "Jour de la visite",
        "Votre table vous attend le",
        "Où puis-je me garer ?",
        "Vous pouvez laisser la voiture derrière la maison.",
    ),
    "it": Words(
        "Buonasera, vorrei un tavolo per venerdì",
        "Sì, va bene",
        "Prenotazione del tavolo",
        "Giorno della visita",
        "Il suo tavolo la aspetta",
        "Dove posso parcheggiare?",
        "Può lasciare la macchina dietro la casa.",
    ),
    "pt": Words(
        "Boa noite, queria uma mesa para sexta-feira",
        "Sim, pode ser",
        "Marcação de mesa",
        "Dia da sua visita",
        "A sua mesa está à sua espera na",
        "Onde posso estacionar?",
        "Pode deixar o carro atrás da casa.",
    ),
    "nl": Words(
        "Hallo, ik wil graag een tafel voor vrijdag",
        "Ja, dat klopt",
        "Tafelreservering",
        "Dag van het bezoek",
        "Uw tafel staat voor u klaar op",
        "Waar kan ik parkeren?",
        "U kunt de auto achter het huis zetten.",
    ),
    "pl": Words(
        "Dobry wieczór, chciałbym stolik na piątek",
        "Tak, potwierdzam",
        "Rezerwacja stolika",
        "Dzień wizyty",
        "Stolik czeka na Państwa:",
        "Gdzie mogę zaparkować?",
        "Samochód można zostawić za domem.",
    ),
    "tr": Words(
        "İyi akşamlar, cuma günü için masa ayırtmak istiyorum",
        "Evet, onaylıyorum",
        "Masa rezervasyonu",
        "Ziyaret günü",
        "Masanız sizi bekliyor:",
        "Nereye park edebilirim?",
        "Arabayı evin arkasına bırakabilirsiniz.",
    ),
}
NIGHT = datetime(2026, 10, 26, 2, tzinfo=UTC)
BACK, VISIT = date(2026, 10, 26), date(2026, 10, 30)
ADDRESS = "anna@example.com"


@pytest.fixture
def server_settings(mailbox):
    return mailbox.settings | {"reply_mail_delay_seconds": 0}


def by_language(field, ending=""):
    return {language: getattr(words, field) + ending for language, words in WORDS.items()}


def pieces_of(language):
    """Return what gives a language away: the parts of its sentences, its labels and its dates."""
    parts = re.split(r"\{\w+\}|\n|(?<=[.?!:]) ", "\n".join(standard_sentences(language).values()))
    own = [getattr(WORDS[language], field) for field in ("label", "day", "receipt")]
    days = [format_date(day, "EEEE", locale=language) for day in (BACK, VISIT)]
    return {part.strip() for part in parts if len(part.split()) > 2} | {*own, *days}


def play(server, model, mailbox, words):
    """Return the conversation and all that the guest was told, in the chat and by mail."""

    def say(text, *steps):
        model.will(*steps)
        visitor.send(text).raise_for_status()
        server.settle()

    # The assistant's own language is never the guest's.
    language = "en" if words is WORDS["de"] else "de"
    assistant = {"language": language, "opening_hours": {"mon": ["09:00-17:00"]}}
    visitor = Visitor(server, add_widget(server.admin, assistant))
    say(words.wish, calls(call("book", {"day": str(VISIT)})))
    chat = Chat(server.admin, server.admin.items("/conversations")[0])
    say(words.yes, says("👍"))
    say("/human")
    say(words.parking, says(words.answer))
    say(ADDRESS)
    say(re.search(r"\d{6}", mailbox.mails[-1].get_content())[0])
    waiting = chat.state()
    chat.send("👍", author="staff")
    server.settle()
    mails = [f"{mail['Subject']}\n{mail.get_content()}" for mail in mailbox.mails]
    return chat, waiting, [*chat.texts("system"), *mails]


@pytest.mark.parametrize(
    "language",
    [pytest.param(e, marks=() if e == "uk" else pytest.mark.slow) for e in LANGUAGES],
)
def test_a_guest_reads_only_their_own_language(server, admin, model, backend, mailbox, language):
    words, backend.answer = WORDS[language], json_answer({"day": str(VISIT)})
    booking_tool(
        admin,
        backend,
        param_schema=[{"name": "day", "type": "string", "description": "The day"}],
        label=by_language("label"),
        parameter_labels={"day": by_language("day")},
        receipt_template=by_language("receipt", ' {{ response.day | date: "%A" }}.'),
    )

    with time_machine.travel(NIGHT):
        chat, waiting, told = play(server, model, mailbox, words)

    assert len(backend.requests) == 1
    assert (waiting["language"], waiting["owner"]) == (language, "staff")
    assert waiting["waiting_since"]
    assert chat.texts("assistant")[-1] == words.answer
    question, receipt, handoff, _offer, _code_sent, _thanks, _code_mail, _reply_mail = told
    request = f"{words.label} {words.day}: {format_date(VISIT, 'full', locale=language)}"
    assert question.split("\n\n")[1].split() == request.split()
    assert receipt == f"{words.receipt} {format_date(VISIT, 'EEEE', locale=language)}."
    assert format_date(BACK, "full", locale=language) in handoff
    foreign = set().union(*map(pieces_of, LANGUAGES)) - pieces_of(language)
    assert [piece for piece in foreign if any(piece in text for text in told)] == []
    # A second opinion, from a model that knows nothing of our catalogues.
    prose = (re.sub(r"\S*(?:@|://)\S*", "", text) for text in told)
    assert {load_detector().classify(text)[0] for text in prose} == {language}
