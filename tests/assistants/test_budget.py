from datetime import timedelta

import pytest

from deskhand.base import clock
from deskhand.conversations.tables import usage
from tests.support.scripted import says
from tests.support.widget import Visitor, add_widget


@pytest.mark.parametrize("seconds", [0, 30], ids=["tallied", "recent"])
def test_a_used_up_budget_hands_channels_to_staff_and_leaves_the_api_alone(
    server, admin, model, monkeypatch, seconds
):
    monkeypatch.setattr("deskhand.assistants.budget._SETTLED_AFTER", timedelta(seconds=seconds))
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
