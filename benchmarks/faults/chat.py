"""One conversation over an unreliable line: what was acknowledged, and whether it was answered."""

import re
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from datetime import UTC, datetime
from itertools import count

import httpx2

from tests.support.server import PATIENCE

_MODEL_FAILED = "The assistant could not answer."
_LEFT_TO_STAFF = "A backup was restored. This conversation may have gone on"
_MOST_RETURNS = 3  # after an outage, for one message


class Chat:
    def __init__(self, id, line, records, chance):
        self.id, self.entries = id, []
        self._path = f"/conversations/{id}"
        self._line, self._records, self._chance = line, records, chance
        self._acknowledged = {}  # the customer's messages, by position
        self._acknowledged_at = {0: datetime.now(UTC)}  # 0 is the conversation itself
        self._numbers = count()
        self.cut_off = set()  # the refs whose turn a restore has left to staff

    def say(self, text, **fields):
        message = {"text": text, "client_id": f"m{next(self._numbers)}", **fields}
        response = self._post(f"{self._path}/messages", message, "customer: delivered twice")
        seq = response.json()["seq"]
        self._acknowledged[seq], self._acknowledged_at[seq] = message, datetime.now(UTC)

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
            self._line.ask("POST", f"{self._path}/messages", reply)
        else:
            self._line.ask("PATCH", self._path, {"owner": "staff"})
        yield
        if by_reply:
            self.await_calls()
        self._line.ask("PATCH", self._path, {"owner": "assistant"})

    def await_calls(self):
        deadline = time.monotonic() + 2 * PATIENCE
        while not self._calls_have_ended() and time.monotonic() < deadline:
            time.sleep(0.1)

    def rewind(self, since):
        """Forget what a backup begun at `since` could not have. Return whether it has the chat."""
        self.entries = []
        try:
            self._read_on()
        except httpx2.HTTPStatusError as error:
            if error.response.status_code != 404:
                raise
            if self._acknowledged_at[0] < since:
                self._records.breach("lost", self.id)
            self._records.happened(
                "restore: a message came after the backup", len(self._acknowledged)
            )
            return False
        said = {e["seq"]: e["text"] for e in self.entries if e.get("author") == "customer"}
        for seq in self._acknowledged.keys() - said.keys():
            if self._acknowledged_at[seq] > since:
                del self._acknowledged[seq]
                self._records.happened("restore: a message came after the backup")
        refs = []
        for entry in self.entries:
            if entry["seq"] in said:
                refs = re.findall(r"W[\d-]+", entry["text"]) or refs
            elif entry["kind"] == "note" and entry["text"].startswith(_LEFT_TO_STAFF):
                self.cut_off.update(refs)
        return True

    def hand_back_after_restore(self, by_reply):
        if self._line.ask("GET", self._path).json()["owner"] == "staff":
            self._records.happened("restore: staff had the conversation")
            with self.taken_over(by_reply):
                pass

    def await_answer(self):
        """Wait for the answer before writing again, which would wake a forgotten turn."""
        if not self._acknowledged:
            return
        seq, message = max(self._acknowledged.copy().items())
        self._read_on()
        if not any(e["seq"] == seq and e.get("text") == message["text"] for e in self.entries):
            return  # lost, as the last check will find. A repeat would hide that.
        deadline, is_waiting_out = time.monotonic() + 3 * PATIENCE, False
        while time.monotonic() < deadline:
            before = self._owners()
            # A repeat stores nothing, and waits until the assistant has nothing left to do.
            self._line.ask("POST", f"{self._path}/messages", message, wait=PATIENCE)
            ended, owners = self._calls_have_ended(), self._owners()
            said = [e for e in self.entries if e["kind"] == "message" and not e.get("interim")]
            if owners[-1:] == ["staff"] and self._must_return_by_itself(seq):
                is_waiting_out = True
                time.sleep(0.4)
            elif owners[-1:] == ["staff"]:
                self._records.happened("server: handed over by itself")
                self._line.ask("PATCH", self._path, {"owner": "assistant"})
            elif ended and owners == before and said[-1]["author"] != "customer":
                if is_waiting_out:
                    self._records.happened("model outage: the assistant came back by itself")
                return
            time.sleep(0.1)
        self._records.breach("unanswered", f"{self.id} #{seq}")

    def _owners(self):
        return [entry["owner"] for entry in self.entries if entry["kind"] == "owner_change"]

    def _must_return_by_itself(self, seq):
        """Return whether staff have it only for an outage, and no write has gone wrong in it."""
        since = [entry for entry in self.entries if entry["seq"] > seq]
        notes = [entry["text"] for entry in since if entry["kind"] == "note"]
        returns = sum(entry.get("owner") == "assistant" for entry in since)
        replied = max((e["seq"] for e in self.entries if e.get("author") == "assistant"), default=0)
        notices = {entry.get("notice") for entry in self.entries if entry["seq"] > replied}
        return (
            any(note.startswith(_MODEL_FAILED) for note in notes[-1:])
            and returns < _MOST_RETURNS
            and not notices & {"not_done", "unknown"}
        )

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
            return self._line.ask("POST", path, body)
        with ThreadPoolExecutor() as pool:
            first, _ = pool.map(lambda _: self._line.ask("POST", path, body), range(2))
        return first

    def _read_on(self):
        while True:
            after = self.entries[-1]["seq"] if self.entries else 0
            page = self._line.ask("GET", f"{self._path}/entries", after=after).json()
            self.entries += page["items"]
            if not page["next"]:
                return
