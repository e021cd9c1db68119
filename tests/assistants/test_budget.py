from datetime import timedelta

import pytest
import time_machine

from deskhand.assistants.budget import token_tallies
from deskhand.assistants.tables import assistants
from deskhand.base import clock
from deskhand.conversations.tables import usage
from deskhand.llm.local.model import EMBEDDED
from tests.support.console import Console
from tests.support.scripted import says
from tests.support.server import eventually
from tests.support.widget import Visitor, add_widget


@pytest.fixture
def traveller():
    """Starts at the next noon, so that no budget's day ends during the test."""
    with time_machine.travel(clock.now().replace(hour=12) + timedelta(days=1)) as traveller:
        yield traveller


@pytest.mark.parametrize(("seconds", "tallied"), [(61, 1_000_000), (0, 0)], ids=["old", "recent"])
def test_a_used_up_budget_hands_channels_to_staff_and_leaves_the_api_alone(
    server, admin, model, traveller, seconds, tallied
):
    widget = add_widget(admin, {"daily_token_budget": 1_000_000})
    assistant_id = widget["assistant_id"]

    def spend(tokens, days_ago=0):
        insert = usage.insert().values(
            account_id=server.account_id,
            assistant_id=assistant_id,
            at=clock.now() - timedelta(days=days_ago),
            model="scripted",
            input_tokens=tokens,
            output_tokens=tokens,
            cached_tokens=0,
        )
        server.run(server.app.db.write(lambda conn: conn.execute(insert)))
        traveller.shift(seconds)

    model.will(says("One."), says("Two."), says("Three."))
    visitor = Visitor(server, widget)
    spend(900_000, days_ago=1)
    spend(300_000)
    assert [visitor.say("Hi")["text"] for _ in range(2)] == ["One.", "Two."]
    spend(200_000)

    assert "passed it on to a colleague" in visitor.say("Hi")["text"]
    (conversation,) = admin.items("/conversations", owner="staff")
    assert "daily_token_budget" in admin.get(f"/conversations/{conversation['id']}/entries").text
    assert admin.chat(assistant_id=assistant_id).say("Hi")[-1]["text"] == "Three."
    tally = server.run(server.app.db.read(lambda conn: conn.execute(token_tallies.select()).one()))
    assert round(tally.tokens, -4) == tallied


class TestASecondAccount:
    @pytest.fixture
    def server_settings(self, backend, model):
        return {"account_daily_tokens": 200, "allow_hosts": f"{backend.host},{model.host}"}

    @pytest.fixture
    def other(self, server):
        return server.add_account("boss@other.example")[1]

    @pytest.mark.parametrize(
        "choice",
        [
            {"model": "costly"},
            {"model": "openai:costly"},
            {"model": "ollama:huge", "model_key": "any"},
            {"model": f"local:{EMBEDDED}"},
        ],
    )
    def test_it_cannot_choose_what_the_server_pays_for(self, admin, other, monkeypatch, choice):
        monkeypatch.setenv("OPENAI_API_KEY", "the-servers")
        own = other.create("/assistants", name="Bo", model="scripted")

        for refusal in (
            other.post("/assistants", json={"name": "Bo"} | choice),
            other.patch(f"/assistants/{own['id']}", json=choice),
        ):
            assert (refusal.status_code, refusal.json()["field"]) == (422, "model")
        admin.create("/assistants", name="Ada", **choice)

    def test_a_choice_that_it_has_stored_gives_way_to_the_servers_model(self, server, other, model):
        chat = other.chat()
        stored = assistants.update().values(definition={"name": "Bo", "model": "costly"})
        server.run(server.app.db.write(lambda conn: conn.execute(stored).close()))
        model.will(says("Hello."))
        chat.say("Hi")

        assert model.requests[0]["model"] == "scripted"

    def test_the_ceiling_covers_all_its_assistants_and_not_its_own_key(self, admin, other, model):
        model.always(says("Hello."))

        def answers(client, **fields):
            chats = (client.chat(daily_token_budget=0, **fields) for _ in range(3))
            return [chat.say("Hi")[-1]["text"] == "Hello." for chat in chats]

        assert answers(other) == [True, True, False]
        assert answers(other, model="own", model_url=model.url) == answers(admin) == [True] * 3
        with time_machine.travel(clock.now() + timedelta(hours=25)):
            assert answers(other) == [True, True, False]

    def test_its_scenarios_count_too(self, server, model):
        account_id, other = server.add_account("boss@other.example")
        chat = other.chat()
        model.always(says("Hello."))
        with Console(server, account_id=account_id) as console:
            source = "name: Long\nconversation: [{customer: a}, {customer: b}, {customer: c}]"
            console.submit("/scenarios", {"source": source}).raise_for_status()
            run = console.submit("/scenarios/runs").json()["location"].removeprefix("/console")
            eventually(lambda: "DESKHAND_ACCOUNT_DAILY_TOKENS" in console.text(run))

        assert "colleague" in chat.say("Hi")[-1]["text"]
        assert len(model.requests) == 2
