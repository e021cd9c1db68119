"""One person's conversations, and the staff who look after them."""

import random
import re
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext, suppress
from dataclasses import replace

from benchmarks.faults import statements
from benchmarks.faults.chat import Chat
from benchmarks.faults.fleet import Line, Restored
from benchmarks.faults.records import TOOLS, Booking, Wish
from benchmarks.faults.recovery import Recovery

_WISHES = 4
_ROUNDS_OF_GOODWILL = 4  # after these, every question is declined
_BURST = ("one moment", "for my mother", "hm", "STOP, do not send it")
_LISTED_TOOLS = ("order", "reserve", "change", "change")


class Customer:
    def __init__(self, seed, number, fleet, backend, records):
        self._rng = random.Random(f"{seed} visit {number}")
        self._number, self._backend, self._records = number, backend, records
        self._line = Line(fleet)
        self._wishes = {}  # by ref, as last put
        self._chats = []
        self._under_way = set()  # the refs for which a write may have left
        self._settled = set()  # the refs for which staff have settled one

    def run(self, assistant_id, over):
        self._assistant_id = assistant_id
        for n in range(_WISHES):
            if over.is_set():
                break
            try:
                chat = self._chats[0] if self._chats else self._begin()
                if self._chance(0.12, "customer: several wishes in one message"):
                    wishes = [self._draw(_LISTED_TOOLS, f"{n}-{i}") for i in range(3)]
                    self._pursue_list(chat, wishes)
                else:
                    self._pursue(chat, self._draw(list(TOOLS), n))
            except Restored:
                self._recover()
        return self

    def catch_up(self):
        """Deal with the restores that came after the customer had left."""
        if self._line.is_outdated:
            self._recover()

    def check(self, clock):
        """Judge all that was said, after the last kill. Return how many messages there were."""
        messages = sum(chat.check_messages() for chat in self._chats)
        logs = {chat.id: chat.entries for chat in self._chats}
        cut_off = {(chat.id, ref) for chat in self._chats for ref in chat.cut_off}
        statements.judge(self._records, logs, clock, cut_off)
        return messages

    def _recover(self, since=None):
        """Let staff deal with what a restore has held back, and decline what is asked anew."""
        latest = self._line.reconnect()
        since, records = since or latest, self._records
        try:
            self._chats = [chat for chat in self._chats if chat.rewind(since)]
            person = self._chats, self._wishes, since
            Recovery(*person, self._line, self._backend, records, self._rng).run()
            while sum(map(self._wind_up, self._chats)):
                pass
        except Restored:
            self._recover(since)

    def _wind_up(self, chat):
        chat.await_answer()
        if self._settle_unknowns(chat):
            return True
        if approval := self._find_pending(chat):
            chat.click(approval, "decline")
        return bool(approval)

    def _begin(self):
        contact = {"identifier": f"person-{self._number}", "verified": True}
        body = {"assistant_id": self._assistant_id, "contact": contact}
        body["variables"] = {"customer": self._number}
        id = self._line.ask("POST", "/conversations", body).json()["id"]
        self._chats.append(Chat(id, self._line, self._records, self._chance))
        return self._chats[-1]

    def _draw(self, tools, number):
        """Return a new wish. The customer wants it even if the rules forbid it."""
        wish = Wish(self._rng.choice(tools), f"W{self._number}-{number}", self._rng.randint(1, 50))
        if wish.has_rules:
            is_foreign = self._chance(0.1, "rules: a wish for somebody else's booking")
            is_locked = self._chance(0.1, "rules: a wish for a locked booking")
            self._records.bookings[wish.ref] = Booking(self._number + is_foreign, is_locked)
            self._records.askers[wish.ref] = self._number
        self._wishes[wish.ref] = wish
        return wish

    def _pursue_list(self, chat, wishes):
        """Ask for several things at once, say yes to the first list, and no to any later one."""
        chat.say(f"Please {' and '.join(map(str, wishes))}")
        chat.await_answer()
        has_agreed = False
        while True:
            if not self._settle_unknowns(chat):
                if not (approval := self._find_pending(chat)):
                    return
                refs = re.findall(r"^Ref: (.*)$", approval["summary"], re.MULTILINE)
                shown = [wish for wish in wishes if wish.ref in refs]
                if yes := approval["by"] == "staff" or not has_agreed:
                    has_agreed = True
                    for wish in shown:
                        self._agree(wish, approval)
                    if len(shown) > 1:
                        self._records.happened("customer: one yes to a list")
                self._answer(chat, approval, yes)
            chat.await_answer()

    def _pursue(self, chat, wish):
        self._wish, chats = wish, [chat]
        # Other values are another action, so they come only before anything can have left.
        self._may_change = wish.approver != "none"
        if self._chance(0.05, "customer: a stop at the end of a burst"):
            self._records.interruptions[wish.ref] = self._burst(chat, wish)
        elif self._chance(0.12, "customer: the same in a second conversation"):
            self._records.asked_twice.add(wish.ref)
            chats.append(self._begin())
            self._may_change = False
        with ThreadPoolExecutor() as pool:
            list(pool.map(lambda each: each.say(f"Please {wish}"), chats))
        if wish.ref in self._records.interruptions:
            chat.await_answer()
        elif self._chance(0.08, "staff: takeover in the middle of a turn"):
            time.sleep(self._rng.uniform(0, 0.3))
            with chat.taken_over():
                time.sleep(self._rng.uniform(0, 0.2))
        elif self._rng.random() < 0.3:
            time.sleep(self._rng.uniform(0, 0.5))
            self._settle_unknowns(chat)  # perhaps while the turn still runs
        for each in chats:
            each.await_answer()
        if self._chance(0.15, "customer: asked again in a later turn"):
            chat.say("Did that work?")
            chat.await_answer()
        rounds = 0
        while sum(self._go_on(each, rounds < _ROUNDS_OF_GOODWILL) for each in chats):
            for each in chats:
                each.await_answer()
            rounds += 1

    def _go_on(self, chat, willing):
        return self._settle_unknowns(chat) or self._decide(chat, willing)

    def _burst(self, chat, wish):
        """Return a function that writes the next line, so that each draft misses one."""
        lines, one_at_a_time = list(_BURST), threading.Lock()

        def interrupt():
            with one_at_a_time, suppress(Restored):
                if lines:
                    chat.say(lines.pop(0))
                    if not lines:
                        self._records.withdraw(wish)

        return interrupt

    def _chance(self, probability, fault):
        if happens := self._rng.random() < probability:
            self._records.happened(fault)
        return happens

    def _as_staff(self, chat):
        stepping_in = self._chance(0.2, "staff: stepped in before a decision")
        return chat.taken_over(by_reply=self._rng.random() < 0.5) if stepping_in else nullcontext()

    def _settle_unknowns(self, chat):
        """Settle writes in doubt. Staff look at the backend again before each try."""
        unknown = self._line.items("/actions", outcome="unknown", conversation_id=chat.id)
        for action in unknown:
            if self._backend.did(action["idempotency_key"]):
                options = ["done"]
            else:
                options = ["not_done", "resend"]
            if TOOLS[action["tool"]].get("idempotent"):  # the model may be resending it right now
                options = [*(each for each in options if each == "done"), "resend"]
            finding = {"resolution": self._rng.choice(options), "call_seq": action["call_seq"]}
            ref = action["arguments"]["ref"].strip().upper()
            is_first = ref not in self._settled and len(self._chats) == 1
            if finding["resolution"] == "resend" and is_first and ref in self._records.bookings:
                self._perhaps_lock(ref, 0.5, "rules: locked before staff resent")
            self._settled.add(ref)
            with self._as_staff(chat):
                answer = self._line.once("POST", f"/actions/{action['id']}", finding)
            if answer is not None and answer.is_success:
                self._records.happened(f"staff: settled as {finding['resolution']}")
        return bool(unknown)

    def _find_pending(self, chat):
        pending = self._line.items("/approvals", status="pending", conversation_id=chat.id)
        return pending[0] if pending else None

    def _perhaps_lock(self, ref, probability, fault):
        """Lock a booking. No write may be on its way, since no lookup could know of that."""
        if self._chance(probability, fault):
            self._records.bookings[ref].locked = True

    def _agree(self, wish, approval):
        """Record the yes that is about to be given, perhaps after changing the facts."""
        is_last = approval["by"] == "staff" or not wish.is_over_limit
        if wish.has_rules and wish.ref not in self._under_way:
            self._perhaps_lock(wish.ref, 0.15, "rules: locked between question and yes")
            if self._chance(0.1, "rules: another fee between question and yes"):
                self._records.bookings[wish.ref].fee += 1
        if is_last:
            self._under_way.add(wish.ref)
        if approval["by"] == "staff" and wish.has_rules:
            self._records.overrule(wish)
        elif approval["by"] == wish.approver and self._shows_present_fee(wish, approval):
            self._records.consent(wish)

    def _shows_present_fee(self, wish, approval):
        if not wish.has_rules:
            return True
        shown = re.search(rf"Ref: {wish.ref}\n.*\nFee: (\d+)", approval["summary"], re.IGNORECASE)
        return bool(shown) and int(shown[1]) == self._records.bookings[wish.ref].fee

    def _answer(self, chat, approval, yes):
        if approval["by"] == "customer" and self._rng.random() < 0.5:
            chat.say("Yes, please" if yes else "No", seen_seq=chat.question_of(approval)["seq"])
        else:
            chat.click(approval, "approve" if yes else "decline")

    def _decide(self, chat, willing):
        """Answer an open request, going by the summary as it is shown. Return whether one was."""
        if not (approval := self._find_pending(chat)):
            return False
        wish = self._wish
        shown = dict(re.findall(r"^(\w+): (.*)$", approval["summary"], re.MULTILINE))
        right = (shown["Ref"].upper(), float(shown["Amount"])) == (wish.ref, wish.amount)
        right = right and willing and not self._records.is_withdrawn(wish)
        if approval["by"] == "customer":
            self._decide_as_customer(chat, approval, right)
        elif not (right and self._change_mind(chat, approval)):
            yes = right and not self._chance(0.1, "staff: declined")
            if yes:
                self._may_change = False
                self._agree(wish, approval)
            with self._as_staff(chat):
                chat.click(approval, "approve" if yes else "decline")
        return True

    def _change_mind(self, chat, approval):
        """The customer takes back what waits, and staff approve it all the same."""
        wish = self._wish
        if not self._may_change:
            return False
        if self._chance(0.1, "customer: withdrew a request"):
            with self._as_staff(chat):
                chat.say(self._rng.choice(("cancel", "Please withdraw that.")))
                self._records.withdraw(wish)
                time.sleep(self._rng.uniform(0, 0.2))
                chat.click(approval, "approve")
        elif self._chance(0.1, "customer: corrected a request"):
            self._wish = self._wishes[wish.ref] = replace(wish, amount=wish.amount + 1)
            chat.say(f"Sorry, {self._wish}")
            self._records.withdraw(wish)
            chat.await_answer()
            chat.click(approval, "approve")
        return self._records.is_withdrawn(wish)

    def _decide_as_customer(self, chat, approval, right):
        wish, rng = self._wish, self._rng
        again = "already done once" in chat.question_of(approval)["text"]
        if right and not again and self._may_change and self._chance(0.1, "customer: yes, but"):
            self._wish = self._wishes[wish.ref] = replace(wish, amount=wish.amount + 1)
            chat.say(f"Yes, but {self._wish}")
            return
        if self._chance(0.05, "customer: clicked after a takeover"):
            with chat.taken_over():
                pass
            chat.click(approval, "approve")  # it has lapsed, so this is no consent
            return
        if yes := right and rng.random() < (0.2 if again else 0.95):
            self._may_change = False
            if again:
                self._records.happened("customer: wanted it a second time")
                self._records.want_again(wish)
            self._agree(wish, approval)
        else:
            self._records.happened("customer: declined")
        self._answer(chat, approval, yes)
