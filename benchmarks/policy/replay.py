"""Makes the recorded calls again through a real server, and notes what became of each."""

import tempfile
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from zoneinfo import ZoneInfo

import time_machine
import yaml

from benchmarks.policy.airline import TODAY, Airline
from benchmarks.policy.recordings import RecordedCall
from tests.support.loopback import Loopback
from tests.support.process import run_deskhand
from tests.support.scripted import ScriptedModel, call, calls, says
from tests.support.server import Server

CONFIGURATION = Path(__file__).with_name("deskhand.yaml")
_NOW = datetime.fromisoformat(f"{TODAY} 15:00").replace(tzinfo=ZoneInfo("America/New_York"))
_RULE_FIELDS = ("lookups", "rules", "confirmation_template")
ENDS = {
    "sent": "Sent",
    "broken": "Refused by a broken rule",
    "unjudged": "Refused, as it could not be judged",
    "variable": "Refused for a missing variable",
    "other": "Not sent for another reason",
}


@dataclass(frozen=True)
class ReplayedCall:
    recorded: RecordedCall
    end: str  # a key of ENDS
    broken: list[str]  # the messages of the rules that it broke
    model_sees: str
    fault: str | None
    question: str | None  # what the customer was asked


def replay(folder, recordings, with_rules=True):
    """Return every call of the recordings, with its end."""
    airline = Airline(folder, recordings)
    with (
        tempfile.TemporaryDirectory() as data_dir,
        Loopback(airline) as api,
        ScriptedModel() as model,
        time_machine.travel(_NOW.timestamp()),
        Server(
            data_dir=Path(data_dir),
            database_url="",
            embedder="none",
            model="scripted",
            model_url=model.url,
            allow_hosts=api.host,
        ) as server,
    ):
        file = CONFIGURATION if with_rules else _copy_without_rules(Path(data_dir))
        env = server.env | {"AIRLINE_URL": api.url, "DESKHAND_ALLOW_HOSTS": api.host}
        applied = run_deskhand("apply", file, env=env)
        assert applied.returncode == 0, applied.stderr
        (assistant,) = server.admin.items("/assistants")
        model.always(says("Is there anything else?"))
        replayed = []
        for recording in recordings:
            airline.reset()
            chat = server.admin.chat(assistant_id=assistant["id"])
            # Many recordings take the user id on trust. A model would be told to look it up.
            model.will(calls(call("get_user_details", {"user_id": recording.user_id})))
            chat.say(f"My user id is {recording.user_id}.")
            replayed += [_replay_call(each, chat, model, airline) for each in recording.calls]
        model.assert_done()
    return replayed


def _copy_without_rules(folder):
    configuration = yaml.safe_load(CONFIGURATION.read_bytes())
    configuration["tools"] = [
        {field: value for field, value in tool.items() if field not in _RULE_FIELDS}
        for tool in configuration["tools"]
    ]
    (copy := folder / CONFIGURATION.name).write_text(yaml.safe_dump(configuration))
    return copy


def _replay_call(recorded, chat, model, airline):
    """Make one call in a turn of its own. The customer says yes to whatever is asked."""
    airline.expect(recorded)
    model.will(calls(call(recorded.tool, recorded.arguments)))
    entries, question = chat.say("Please go on."), None
    if entries[-1].get("approval_id"):
        question = entries[-1]["text"]
        entries = chat.say("Yes")
    (trace,) = chat.client.items("/calls", conversation_id=chat.id, limit=1)
    if any(entry["kind"] == "owner_change" for entry in entries):
        chat.change(owner="assistant")
    broken = [each["message"] for each in trace["rules"] if each["verdict"] == "broken"]
    is_read = recorded.kind == "read"
    if trace["outcome"] in ("ok", "failed") if is_read else airline.got_write:
        end = "sent"
    elif broken:
        end = "broken"
    elif trace["rule_fault"]:
        end = "unjudged"
    else:
        end = "variable" if "the server does not know" in trace["model_sees"] else "other"
    airline.apply(recorded)
    return ReplayedCall(recorded, end, broken, trace["model_sees"], trace["rule_fault"], question)
