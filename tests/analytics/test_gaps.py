import asyncio
import random
from datetime import timedelta

import pytest
import sqlalchemy as sa
import time_machine

from benchmarks.gaps.scoring import FOLDER, load_questions, score
from deskhand.analytics import counting
from deskhand.analytics.gaps.grouping import Regrouper, catch_up, group_in_background
from deskhand.analytics.gaps.placement import plan_places, store_places
from deskhand.analytics.gaps.store import close_gap
from deskhand.analytics.gaps.tables import gap_questions, gaps
from deskhand.analytics.gaps.vectors import encode, pack, word_vectors
from deskhand.base import clock
from deskhand.conversations.tables import conversations
from deskhand.language.keywords import keywords, without_courtesies
from deskhand.operations.backup import back_up, restore
from deskhand.operations.retention import apply_retention
from tests.operations.test_backup import key_of
from tests.operations.test_personal_data import where_it_stands
from tests.support.embedder import ScriptedEmbedder
from tests.support.gaps import add_unanswered
from tests.support.loopback import Answer, Loopback
from tests.support.scripted import says
from tests.support.server import Client, Server

VEGAN, PARKING = "Do you have a vegan menu?", "Is there parking?"


@pytest.fixture
def ask(admin, model):
    """Begins a conversation with a question that the assistant cannot answer."""
    model.always(says("I do not know."))
    assistant_id = admin.create("/assistants", name="Ada")["id"]

    def ask(question, **fields):
        chat = admin.chat(assistant_id=assistant_id, **fields)
        chat.say(question)
        return chat

    ask.many = lambda server, texts: add_unanswered(server, server.account_id, assistant_id, texts)
    return ask


def listed(client, **query):
    return [(gap["question"], gap["count"]) for gap in client.items("/gaps", **query)]


def pages(client, path, limit):
    found, cursor = [], {}
    while cursor is not None:
        page = client.get(path, params={"limit": limit} | cursor).json()
        found += page["items"]
        cursor = page["next"] and {"cursor": page["next"]}
    return found


@pytest.mark.parametrize(
    ("text", "bare", "words"),
    [
        ("Hi Ada, where is order #48213? Thanks, Mia", "where is order ?", "order"),
        ("hello do you have 5G", "do you have 5G", "5g"),
        ("Hallo, hier ist Jonas Weber. Gibt es WLAN?", "Gibt es WLAN?", "wlan"),
        ("Ich bin Student, gibt es Rabatt?", "Ich bin Student, gibt es Rabatt?", "student rabatt"),
        ("Добрий день! Чи є у вас парковка?", "Чи є у вас парковка?", "парковка"),
        ("Invoice to a.b@example.com please", "Invoice to please", "invoice"),
        ("Can you do that?", "Can you do that?", "can you do that"),
        ("48213", "48213", "48213"),
    ],
)
def test_greetings_names_and_numbers_are_no_part_of_a_question(text, bare, words):
    assert without_courtesies(text) == bare
    assert keywords(bare) == words.split()


@pytest.mark.slow
def test_gaps_count_conversations_and_follow_them(server, admin, model, ask):
    parking = ask(PARKING)
    first = ask("Hi, this is Anna Berger. Is there a vegan menu for table 4821 tonight?")
    second, third = ask(VEGAN), ask("any vegan menu options?")
    second.say(VEGAN)

    assert listed(admin) == [(VEGAN, 3), (PARKING, 1)]
    vegan, _ = everything = admin.items("/gaps")
    path = f"/gaps/{vegan['id']}"
    assert vegan["conversation_ids"] == [third.id, second.id, first.id]
    assert admin.get(path).json() == vegan
    assert pages(admin, "/gaps", 1) == everything
    questions = pages(admin, f"{path}/questions", 1)
    assert [each["conversation_id"] for each in questions] == vegan["conversation_ids"]

    stranger = server.add_account("other@example.org")[1]
    assert listed(stranger) == []
    assert {stranger.get(each).status_code for each in (path, f"{path}/questions")} == {404}
    assert server.client("backend").get("/gaps").status_code == 403

    model.will(says("Yes, there is parking behind the house."))
    parking.say(PARKING)
    assert admin.items("/gaps") == [vegan]


def assert_a_handful_is_grouped(admin, ask):
    ask(VEGAN), ask("Is there a vegan menu?"), ask("Any vegan options on the menu?")
    ask("Where can I park my car?")
    assert [count for _, count in listed(admin)] == [3, 1]


@pytest.mark.slow
def test_a_handful_of_questions_is_grouped_by_words(admin, ask):
    assert_a_handful_is_grouped(admin, ask)


@pytest.mark.slow
def test_a_title_names_nobody_and_is_in_the_most_common_language(admin, ask):
    german, english = "Habt ihr ein vegan Menu?", "Do you have a vegan menu for the whole family?"
    ask("Vegan menu for Ottilie?", contact={"name": "Ottilie Berg"})
    ask("Is there a vegan menu for table 4821?"), ask("Is there a vegan menu? Thanks, Mia")
    for _ in range(4):
        ask(german)
    ask(english)
    assert listed(admin) == [(english, 8)]  # a tie, and the assistant speaks English

    ask(german)
    assert listed(admin) == [(german, 9)]


@pytest.mark.slow
@pytest.mark.parametrize("server_settings", [{"embedder": "local:acme/embedder"}])
def test_no_embedder_is_downloaded_for_gaps_while_knowledge_is_off(server, admin, ask, monkeypatch):
    with Loopback(lambda request: Answer(404)) as hub:
        monkeypatch.setenv("HF_ENDPOINT", hub.url)
        monkeypatch.delenv("HF_HUB_OFFLINE", raising=False)
        path = f"/assistants/{admin.items('/assistants')[0]['id']}"
        admin.patch(path, json={"disabled_builtins": ["searchKnowledge"]}).raise_for_status()
        ask(VEGAN)
        assert listed(admin) == [(VEGAN, 1)]
        server.run(Regrouper(server.app).run())
        assert not hub.requests

        admin.patch(path, json={"disabled_builtins": []}).raise_for_status()
        server.run(Regrouper(server.app).run())
        assert hub.requests


@pytest.mark.slow
def test_a_closed_gap_opens_again_only_for_a_new_failure_of_its_answer(server, admin, ask):
    ask(VEGAN), ask(VEGAN), ask(PARKING)
    vegan, parking = (gap["id"] for gap in admin.items("/gaps"))
    document = admin.create("/knowledge", title="Vegan", text="We have a vegan menu.")["id"]
    write = server.app.db.write
    server.run(write(close_gap, server.account_id, vegan, document))
    server.run(write(close_gap, server.account_id, parking, None))

    server.run(write(lambda conn: conn.execute(conversations.update().values(counted_as="old"))))
    assert listed(admin) == []
    assert listed(admin, status="answered") == [(VEGAN, 2)]

    again, _ = ask("Is there a vegan menu?"), ask(PARKING)
    (gap,) = admin.items("/gaps")
    assert (gap["id"], gap["document_id"], gap["conversation_ids"]) == (vegan, document, [again.id])
    assert listed(admin, status="dismissed") == [(PARKING, 2)]

    server.run(write(close_gap, server.account_id, vegan, document))
    admin.delete(f"/knowledge/{document}").raise_for_status()
    (gap,) = admin.items("/gaps")
    assert (gap["id"], gap["count"], gap["closed_at"]) == (vegan, 3, None)


@pytest.mark.slow
@pytest.mark.parametrize("server_settings", [{"keep_conversations_days": 30}])
def test_erasure_leaves_nothing_of_a_question(server, admin, ask, tmp_path):
    db, other = server.app.db, "Do you have a vegan menu for the whole family?"
    anna, bob = ask("Vegan menu, zyxw?"), ask(other)
    anna.say("Do you sell zyxwvouchers?")
    assert listed(admin) == [("Vegan menu, zyxw?", 2), ("Do you sell zyxwvouchers?", 1)]

    admin.delete(f"/contacts/{anna.created['contact']['id']}").raise_for_status()

    assert where_it_stands(db, server.settings, "zyxw") == []
    stored = sa.select(*gaps.c["count", "conversation_ids", "centroid"])
    only_bobs = (1, [bob.id], pack(word_vectors([other])[0]))
    assert db.read_sync(lambda conn: conn.execute(stored).all()) == [only_bobs]

    back_up(server.settings, tmp_path / "backup")
    target = {"database_url": None, "data_dir": tmp_path / "new", "secret_key": key_of(server)}
    copy = Server(**server.settings.model_dump() | target)
    restore(copy.settings, tmp_path / "backup")
    copy.start()
    try:
        with Client(copy.url, admin.token) as client:
            assert client.items("/gaps") == admin.items("/gaps")
    finally:
        copy.stop()

    bob.change(status="closed")
    server.settle()
    with time_machine.travel(clock.now() + timedelta(days=32)):
        server.run(apply_retention(db, server.settings))
    assert where_it_stands(db, server.settings, "whole family") == []
    assert listed(admin) == []


@pytest.mark.slow
def test_two_who_group_at_once_make_no_twins(server, admin, ask):
    db, account_id = server.app.db, server.account_id
    ask.many(server, [VEGAN, VEGAN])
    server.run(counting.catch_up(db, account_id))
    ids = db.read_sync(lambda conn: conn.scalars(sa.select(gap_questions.c.id)).all())
    encoding = server.run(encode(None, [VEGAN]))
    plans = [
        db.read_sync(lambda c, id=id: plan_places(c, account_id, [id], encoding)) for id in ids
    ]
    for plan in plans:
        server.run(db.write(store_places, plan))

    async def at_once():
        readers = (catch_up(server.app, account_id) for _ in range(4))
        await asyncio.gather(group_in_background(server.app), *readers)

    ask.many(server, [VEGAN, PARKING] * 55)
    server.run(at_once())

    assert listed(admin) == [(VEGAN, 57), (PARKING, 55)]
    assert [len(gap["conversation_ids"]) for gap in admin.items("/gaps")] == [50, 50]


@pytest.mark.slow
class TestWithAnEmbedder:
    @pytest.fixture
    def embedder(self):
        with ScriptedEmbedder() as running:
            running.synonyms = {"plant": "vegan", "card": "menu"}
            yield running

    @pytest.fixture
    def server_settings(self, embedder):
        return embedder.settings

    def test_words_stand_in_while_it_fails(self, server, admin, ask, embedder):
        plant = "Do you have a plant card?"
        ask(f"Hello! {VEGAN}"), ask(VEGAN)
        (vegan,) = admin.items("/gaps")
        assert f"Hello! {VEGAN}" not in embedder.texts

        embedder.down = True
        ask(VEGAN), ask(plant), ask(PARKING)
        assert sorted(listed(admin)) == [(plant, 1), (VEGAN, 3), (PARKING, 1)]
        (twin,) = (gap for gap in admin.items("/gaps") if gap["question"] == plant)

        embedder.down = False
        server.run(Regrouper(server.app).run())
        assert listed(admin) == [(VEGAN, 4), (PARKING, 1)]
        assert admin.get(f"/gaps/{twin['id']}").json()["id"] == vegan["id"]

        embedder.dimensions = 128  # another model under the same name
        ask("Can I bring my dog?"), ask("Can I bring my dog?")
        assert [count for _, count in listed(admin)] == [4, 2, 1]

    def test_a_repeat_joins_its_gap_without_it(self, admin, ask, embedder):
        plant = "Do you have a plant card?"
        ask(VEGAN), ask(VEGAN), ask(plant)
        assert listed(admin) == [(VEGAN, 3)]

        embedder.down = True
        ask(plant.lower())
        assert listed(admin) == [(VEGAN, 4)]

    def test_gaps_outlive_a_change_of_it(self, server, admin, ask, embedder):
        ask.many(server, [VEGAN] * 10 + [PARKING, "Do you have a plant card?"])
        vegan, parking = admin.items("/gaps")
        server.run(server.app.db.write(close_gap, server.account_id, parking["id"], None))

        server.settings = server.settings.model_copy(update={"embedder": "another"})
        server.restart()
        server.run(Regrouper(server.app).run())
        ask(VEGAN), ask(PARKING)

        assert [(gap["id"], gap["count"]) for gap in admin.items("/gaps")] == [(vegan["id"], 12)]
        assert listed(admin, status="dismissed") == [(PARKING, 2)]

    @pytest.mark.full
    def test_a_reader_does_not_wait_for_ever(self, admin, ask, embedder):
        embedder.answer = lambda request: embedder.closing.wait() and embedder.embed(request)
        ask(VEGAN), ask(VEGAN)
        assert listed(admin) == [(VEGAN, 2)]

        ask(PARKING)
        assert len(admin.get("/gaps", timeout=6).json()["items"]) == 2  # not eight seconds again


@pytest.mark.full
@pytest.mark.parametrize("server_settings", [{"embedder": ""}])
def test_the_real_embedder_groups_a_handful_of_questions(server, admin, ask):
    server.run(server.app.knowledge.index.embedder.prepare())
    assert_a_handful_is_grouped(admin, ask)


@pytest.mark.full
@pytest.mark.parametrize("server_settings", [{"embedder": ""}])
def test_the_real_embedder_groups_two_languages_by_topic(server, admin, ask):
    server.run(server.app.knowledge.index.embedder.prepare())
    questions = load_questions(FOLDER / "tuning" / "bank.yaml")
    topics = {}
    for question, topic in random.Random(0).sample(questions, len(questions)):
        topics[ask(question).id] = topic
        found = admin.items("/gaps")

    labels = [(gap["id"], topics[id]) for gap in found for id in gap["conversation_ids"]]
    groups, precision, _ = score(labels)
    assert len(labels) == 100
    assert groups <= 35
    assert precision >= 0.8
