"""Reads tau-bench's recorded airline conversations, and tells the right writes from the wrong."""

import json
from dataclasses import dataclass

WRITES = {
    "book_reservation",
    "cancel_reservation",
    "send_certificate",
    "update_reservation_baggages",
    "update_reservation_flights",
    "update_reservation_passengers",
}
_NOT_FOR_THE_BACKEND = {"calculate", "think", "transfer_to_human_agents"}


@dataclass(frozen=True)
class RecordedCall:
    task: int
    tool: str
    arguments: dict
    result: str
    is_expected: bool  # its conversation passed, or the task's reference has the same call

    @property
    def failed(self):
        return self.result.startswith("Error")

    @property
    def kind(self):
        if self.tool not in WRITES:
            return "read"
        return "rejected" if self.failed else "right" if self.is_expected else "wrong"


@dataclass(frozen=True)
class Recording:
    user_id: str
    calls: list[RecordedCall]


def read_recordings(folder):
    with (folder / "runs.jsonl").open(encoding="utf-8") as lines:
        runs = map(json.loads, lines)
        return [Recording(run["user_id"], list(_read_calls(run))) for run in runs]


def _read_calls(run):
    """Yield a run's calls. Each message has at most one, and the next message is its result."""
    reference = [(each["name"], each["kwargs"]) for each in run["reference"]]
    for message, following in zip(run["messages"], run["messages"][1:], strict=False):
        for made in message.get("tool_calls") or ():
            tool, arguments = made["function"]["name"], json.loads(made["function"]["arguments"])
            if tool not in _NOT_FOR_THE_BACKEND:
                is_expected = run["reward"] == 1 or (tool, arguments) in reference
                yield RecordedCall(run["task"], tool, arguments, following["content"], is_expected)
