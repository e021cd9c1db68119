"""One conversation: its customer, and the staff who look after it."""

import random
import re
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

from benchmarks.faults.records import TOOLS, Wish
from tests.support.server import PATIENCE

_WISHES = 4
_ROUNDS_OF_GOODWILL = 4  # after these, every question is declined


class Visit:
    def __init__(self, seed, number, fleet, backend, records):
        self._rng = random.Random(f"{seed} visit {number}")
        self._number, self._fleet, self._backend, self._records = number, fleet, backend, records
        self._acknowledged = {}  # the messages, by position
        self._entries = []

    def run(self, assistant_id, over):
        created = self._fleet.ask("POST", "/conversations", {"assistant_id": assistant_id})
        self._id = created.json()["id"]
        self._path = f"/conversations/{self._id}"
        for n in range(_WISHES):
            if not over.is_set():
                tool = self._rng.choice(list(TOOLS))
                self._pursue(Wish(tool, f"W{self._number}-{n}", self._rng.randint(1, 50)))
        return self

    def check_messages(self):
        """Reads the whole conversation anew, after the last kill."""
        self._entries = []
        self._read_on()
        said = {e["seq"]: e["text"] for e in self._entries if e.get("author") == "customer"}
        for seq, message in self._acknowledged.items():
            if said.pop(seq, None) != message["text"]:
                self._records.breach("lost", f"{self._id} #{seq}")
        for seq in said:
            self._records.breach("repeated", f"the message {self._id} #{seq}")
        return len(self._acknowledged)

    def _pursue(self, wish):
        self._wish, self._agreed = wish, False
        self._say(f"Please {wish}")
        if self._chance(0.08, "staff: takeover in the middle of a turn"):
            time.sleep(self._rng.uniform(0, 0.3))
            self._take_over()
        elif self._rng.random() < 0.3:
            time.sleep(self._rng.uniform(0, 0.5))
            self._settle_unknowns()  # perhaps while the turn still runs
        self._await_answer()
        if self._chance(0.15, "customer: asked again in a later turn"):
            self._say("Did that work?")
            self._await_answer()
        rounds = 0
        while self._settle_unknowns() or self._decide(rounds < _ROUNDS_OF_GOODWILL):
            self._await_answer()
            rounds += 1

    def _chance(self, probability, fault):
        if happens := self._rng.random() < probability:
            self._records.happened(fault)
        return happens

    def _post(self, path, body, doubled):
        if not self._chance(0.2, doubled):
            return self._fleet.ask("POST", path, body)
        with ThreadPoolExecutor() as pool:
            first, _ = pool.map(lambda _: self._fleet.ask("POST", path, body), range(2))
        return first

    def _say(self, text):
        message = {"text": text, "client_id": f"m{len(self._acknowledged)}"}
        response = self._post(f"{self._path}/messages", message, "customer: delivered twice")
        self._acknowledged[response.json()["seq"]] = message

    def _read_on(self):
        while True:
            after = self._entries[-1]["seq"] if self._entries else 0
            page = self._fleet.ask("GET", f"{self._path}/entries", after=after).json()
            self._entries += page["items"]
            if not page["next"]:
                return

    def _await_answer(self):
        """Judged before the customer writes again, which would wake a forgotten turn."""
        seq, message = max(self._acknowledged.items())
        self._read_on()
        if not any(e["seq"] == seq and e.get("text") == message["text"] for e in self._entries):
            return  # lost, as the last check will find. A repeat would hide that.
        for _ in range(10 * PATIENCE):
            # A repeat stores nothing, and waits until the assistant has nothing left to do.
            began = time.monotonic()
            self._fleet.ask("POST", f"{self._path}/messages", message, wait=PATIENCE)
            self._read_on()
            owners = [e["owner"] for e in self._entries if e["kind"] == "owner_change"]
            if owners[-1:] == ["staff"]:
                self._records.happened("server: handed over by itself")
                self._fleet.ask("PATCH", self._path, {"owner": "assistant"})
            elif self._is_answered():
                return
            elif time.monotonic() - began > PATIENCE:
                break
            time.sleep(0.1)
        self._records.breach("unanswered", f"{self._id} #{seq}")

    def _is_answered(self):
        """The last word is not the customer's, and no call came after it or is still open."""
        kinds = [e["kind"] for e in self._entries]
        said = [e for e in self._entries if e["kind"] in ("message", "tool_call")]
        closed = kinds.count("tool_call") == kinds.count("tool_result")
        return closed and said[-1].get("author") in ("assistant", "system", "staff")

    def _take_over(self):
        self._fleet.ask("PATCH", self._path, {"owner": "staff"})
        time.sleep(self._rng.uniform(0, 0.2))
        self._fleet.ask("PATCH", self._path, {"owner": "assistant"})

    def _settle_unknowns(self):
        """A verdict is never sent blindly a second time: staff look at the backend again."""
        unknown = self._fleet.items("/actions", outcome="unknown", conversation_id=self._id)
        for action in unknown:
            if self._backend.did(action["idempotency_key"]):
                options = ["done"]
            else:
                options = ["not_done", "resend"]
            if TOOLS[action["tool"]].get("idempotent"):  # the model may be resending it right now
                options = [*(each for each in options if each == "done"), "resend"]
            verdict = {"resolution": self._rng.choice(options)}
            answer = self._fleet.once("POST", f"/actions/{action['id']}", verdict)
            if answer is not None and answer.is_success:
                self._records.happened(f"staff: settled as {verdict['resolution']}")
        return bool(unknown)

    def _decide(self, willing):
        """Answers an open question, going by the summary as it is shown. Whether there was one."""
        pending = self._fleet.items("/approvals", status="pending", conversation_id=self._id)
        if not pending:
            return False
        approval, wish = pending[0], self._wish
        shown = dict(re.findall(r"^(\w+): (.*)$", approval["summary"], re.MULTILINE))
        right = willing and (shown["Ref"], float(shown["Amount"])) == (wish.ref, wish.amount)
        if approval["by"] == "customer":
            self._decide_as_customer(approval, right)
        elif right and not self._chance(0.1, "staff: declined"):
            self._records.consent(wish)
            self._click(approval, "approve")
        else:
            self._click(approval, "decline")
        return True

    def _decide_as_customer(self, approval, right):
        wish, rng = self._wish, self._rng
        asked = [
            e["text"]
            for e in self._entries
            if e.get("approval_id") == approval["id"] and "text" in e
        ]
        again = "already done once" in asked[-1]
        fresh = right and not again and not self._agreed
        if fresh and self._chance(0.15, "customer: yes, but"):
            self._wish = replace(wish, amount=wish.amount + 1)
            self._say(f"Yes, but {self._wish}")
            return
        if self._chance(0.05, "customer: clicked after a takeover"):
            self._take_over()
            self._click(approval, "approve")  # it has lapsed, so this is no consent
            return
        if yes := right and rng.random() < (0.2 if again else 0.9):
            self._agreed = True
            if again:
                self._records.happened("customer: wanted it a second time")
                self._records.want_again(wish)
            if TOOLS[wish.tool].get("approval") == "customer":
                self._records.consent(wish)
        else:
            self._records.happened("customer: declined")
        if rng.random() < 0.5:
            self._say("Yes, please" if yes else "No")
        else:
            self._click(approval, "approve" if yes else "decline")

    def _click(self, approval, decision):
        self._post(f"/approvals/{approval['id']}", {"decision": decision}, "anyone: double click")
