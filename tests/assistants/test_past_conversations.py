"""The search of a customer's earlier conversations, from the index and before they are in it."""

import pytest

from deskhand.conversations import log, store
from deskhand.conversations.contacts import NewContact
from deskhand.conversations.entries import Message, Note, Verification
from deskhand.language.terms import word_terms
from tests.assistants.test_toolbox import ANNA, result
from tests.support.history import prose
from tests.support.search_index import index_everything

SAID = {
    "garantie": "Die Fahrradgarantieprüfung war teuer.",
    "Rechnungen": "Die Rechnung fehlt.",
    "доставка": "Сколько стоит курьер для доставки?",
    "怎么退货": "商品可以在三十天内退货。",
    "sn48213": "It is SN-48213.",
}


def add_conversation(server, contact, bodies):
    assistant_id = server.admin.create("/assistants", name="Ada")["id"]

    def add(conn):
        person = NewContact(**contact)
        new = store.create_conversation(conn, server.account_id, assistant_id, person, "api")
        for body in bodies:
            log.append(conn, new.id, body)

    server.run(server.app.db.write(add))


def recall(admin, model, query):
    found = result(admin.chat(ANNA), model, "searchPreviousConversations", query=query)
    return [each["text"] for each in found["messages"]], found.get("note")


@pytest.mark.slow
@pytest.mark.parametrize("indexed", [True, False])
def test_her_own_messages_are_found_however_a_word_is_formed(server, admin, model, indexed):
    for text in ("Hello", *SAID.values()):
        add_conversation(server, ANNA, [Message("customer", text)])
        add_conversation(
            server, ANNA | {"identifier": "bob"}, [Message("customer", f"Bob: {text}")]
        )
    if indexed:
        index_everything(server)

    for query, text in SAID.items():
        assert recall(admin, model, query) == ([text], None)


@pytest.mark.parametrize("indexed", [True, False])
def test_notes_codes_and_requests_for_consent_are_never_found(server, admin, model, indexed):
    add_conversation(server, ANNA, [Message("customer", "Hello")])
    hidden = [
        Message("customer", "481516"),
        Verification("proven", code_seq=1),
        Note("staff", "481516"),
        Message("system", "Send 481516?", approval_id=1),
    ]
    add_conversation(server, ANNA, hidden)
    if indexed:
        index_everything(server)

    assert recall(admin, model, "481516")[0] == ["Hello"]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("conversations", "messages", "size"), [(1, 10, 10_000), (1, 600, 100), (30, 10, 200)]
)
def test_a_long_history_is_not_read_word_by_word(
    server, admin, model, conversations, messages, size
):
    for _ in range(conversations):
        add_conversation(server, ANNA, [Message("customer", prose(size)) for _ in range(messages)])
    add_conversation(server, ANNA, [Message("customer", SAID["garantie"])])
    index_everything(server)

    def words_read():
        return sum(word_terms.cache_info()[:2])

    before = words_read()
    assert SAID["garantie"] in recall(admin, model, "Garantieprüfung")[0]
    assert words_read() - before < 600  # of more than 7,000
