"""One conversation over an unreliable line: what was acknowledged, and whether it was answered."""

import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from itertools import count

from tests.support.server import PATIENCE


class Chat:
    def __init__(self, id, fleet, records, chance):
        self.id, self.entries = id, []
        self._path = f"/conversations/{id}"
        self._fleet, self._records, self._chance = fleet, records, chance
        self._acknowledged = {}  # the customer's messages, by position
        self._numbers = count()

    def say(self, text, **fields):
        message = {"text": text, "client_id": f"m{next(self._numbers)}", **fields}
        response = self._post(f"{self._path}/messages", message, "customer: delivered twice")
        self._acknowledged[response.json()["seq"]] = message

    def click(self, approval, decision):
        self._post(f"/approvals/{approval['id']}", {"decision": decision}, "anyone: double click")

    def question_of(self, approval):
        self._read_on()
        asked = (e for e in reversed(self.entries) if e.get("approval_id") == approval["id"])
        return next(entry for entry in asked if entry["kind"] == "message")

    @contextmanager
    def taken_over(self, by_reply=False):
        """Let staff own the conversation. With a reply, they stay until their calls have ended."""
        if by_reply:
            reply = {
                "text": "Let me see.",
                "author": "staff",
                "client_id": f"s{next(self._numbers)}",
            }
            self._fleet.ask("POST", f"{self._path}/messages", reply)
        else:
            self._fleet.ask("PATCH", self._path, {"owner": "staff"})
        yield
        deadline = time.monotonic() + 2 * PATIENCE
        while by_reply and not self._calls_have_ended() and time.monotonic() < deadline:
            time.sleep(0.1)
        self._fleet.ask("PATCH", self._path, {"owner": "assistant"})

    def await_answer(self):
        """Wait for the answer before writing again, which would wake a forgotten turn."""
        seq, message = max(self._acknowledged.copy().items())
        self._read_on()
        if not any(e["seq"] == seq and e.get("text") == message["text"] for e in self.entries):
            return  # lost, as the last check will find. A repeat would hide that.
        deadline = time.monotonic() + 3 * PATIENCE
        while time.monotonic() < deadline:
            # A repeat stores nothing, and waits until the assistant has nothing left to do.
            self._fleet.ask("POST", f"{self._path}/messages", message, wait=PATIENCE)
            ended = self._calls_have_ended()
            owners = [e["owner"] for e in self.entries if e["kind"] == "owner_change"]
            authors = [e["author"] for e in self.entries if e["kind"] == "message"]
            if owners[-1:] == ["staff"]:
                self._records.happened("server: handed over by itself")
                self._fleet.ask("PATCH", self._path, {"owner": "assistant"})
            elif ended and authors[-1] != "customer":
                return
            time.sleep(0.1)
        self._records.breach("unanswered", f"{self.id} #{seq}")

    def check_messages(self):
        """Read the whole conversation anew. Return how many messages were acknowledged."""
        self.entries = []
        self._read_on()
        said = {e["seq"]: e["text"] for e in self.entries if e.get("author") == "customer"}
        for seq, message in self._acknowledged.items():
            if said.pop(seq, None) != message["text"]:
                self._records.breach("lost", f"{self.id} #{seq}")
        for seq in said:
            self._records.breach("repeated", f"the message {self.id} #{seq}")
        return len(self._acknowledged)

    def _calls_have_ended(self):
        self._read_on()
        kinds = [entry["kind"] for entry in self.entries]
        return kinds.count("tool_call") == kinds.count("tool_result")

    def _post(self, path, body, doubled):
        if not self._chance(0.2, doubled):
            return self._fleet.ask("POST", path, body)
        with ThreadPoolExecutor() as pool:
            first, _ = pool.map(lambda _: self._fleet.ask("POST", path, body), range(2))
        return first

    def _read_on(self):
        while True:
            after = self.entries[-1]["seq"] if self.entries else 0
            page = self._fleet.ask("GET", f"{self._path}/entries", after=after).json()
            self.entries += page["items"]
            if not page["next"]:
                return
