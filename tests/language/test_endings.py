from deskhand.language.endings import asks_question, is_goodbye

GOODBYES = """Thanks! | ok thx, bye 🙏 | No thanks, that's all | Super, vielen Dank! | Das war's
Muchas gracias, eso es todo | Merci, bonne journée | Grazie mille | Bedankt, doei | Dzięki wielkie
Obrigada, é só isso | Teşekkürler | Дякую, це все"""
OTHERS = """ok | no | yes please | ok please | bitte | tamam lütfen | Прошу | Opening hours please
Thanks, and on Sunday? | Danke? | 👎"""
OFFERS = """At nine. | See https://example.com/?day=1 | At nine. Is there anything else I can do?
Kann ich sonst noch helfen? | ¿Puedo ayudarle en algo más? | Puis-je faire autre chose ?
Posso fare altro per lei? | Kan ik nog iets voor u doen? | Czy mogę pomóc w czymś jeszcze?
Posso ajudar em mais alguma coisa? | Başka bir sorunuz var mı? | Чи можу я ще чимось допомогти?"""
QUESTIONS = [
    "Which day?\n\n- Monday\n- Tuesday",
    "**What is its number?** Is there anything else?",
    "Für wie viele Personen?",
    "Sorry to hear that. Please send me your order number.",
    "Будь ласка, вкажіть номер замовлення.",
    "何名様ですか\uff1f",
]


def each_of(texts):
    return texts.replace("\n", " | ").split(" | ")


def test_a_goodbye_asks_for_nothing():
    assert [text for text in each_of(GOODBYES) if not is_goodbye(text)] == []
    assert [text for text in each_of(OTHERS) if is_goodbye(text)] == []


def test_an_offer_of_more_help_is_no_open_question():
    assert [text for text in each_of(OFFERS) if asks_question(text)] == []
    assert [text for text in QUESTIONS if not asks_question(text)] == []
