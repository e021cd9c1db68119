import pytest

from deskhand.demo.sample_week.player import LABEL
from tests.support.process import ServerProcess
from tests.support.scripted import says
from tests.support.server import Client

pytestmark = pytest.mark.slow


def test_the_sample_week_is_counted_as_it_is_meant_and_says_that_it_is_invented(env, model):
    with (
        ServerProcess(env, "demo --sample-week") as demo,
        Client(demo.url, demo.wait_for(r"dh_\S+")[0]) as admin,
    ):
        demo.wait_for("until interrupted")
        week = admin.get("/statistics", params={"days": 7}).json()

        # The numbers of conversations under the headings of week.yaml.
        outcomes = [week[each] for each in ("resolved", "unanswered", "handed_over", "no_request")]
        assert outcomes == [22 + 7 + 11, 14 + 1 + 5, 4 + 4 + 2, 4]
        assert week["handoff_reasons"]["fault"] == 0  # as when the script lacks a reply
        assert week["cost"] > 0
        assert week["failing_tools"][0]["tool"] == "custom_warranty_lookup"
        assert week["refusing_rules"][0]["require"] == 'order.status == "pending"'
        assert "vegan" in admin.items("/gaps")[0]["question"]

        # Nothing is left for a timer to close, and the demo's own model has not been asked.
        still_open = admin.items("/conversations", status="open")
        (waiting,) = [each for each in still_open if each["usage"]["input_tokens"]]
        admin.get(demo.wait_for(r"Console +(\S+)")[1])
        for path in ("overview", "inbox"):
            assert "Sample week." in admin.get(f"{demo.url}/console/{path}").text
        assert admin.items(f"/conversations/{waiting['id']}/entries")[0]["text"] == LABEL
        assert not model.requests
        assert "error" not in demo.output

        model.will(says("A real answer."))
        own = admin.chat(assistant_id=admin.items("/assistants")[0]["id"])
        own.say("Hi")
        assert own.texts("assistant") == ["A real answer."]
