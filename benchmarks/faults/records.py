"""Records what the backend did and what people agreed to. Breaches are counted from these."""

import threading
from collections import Counter, defaultdict
from dataclasses import dataclass
from datetime import UTC, datetime

LIMIT = 40
RULES = {
    "lookups": {"booking": {"tool": "booking", "arguments": {"ref": "arguments.ref"}}},
    "rules": [
        {"require": "booking.owner == vars.customer", "message": "It is somebody else's."},
        {"require": "!booking.locked", "message": "It can no longer be changed."},
        {"require": f"arguments.amount <= {LIMIT}", "otherwise": "staff", "message": "A lot."},
    ],
    "confirmation_template": "Ref: {{ arguments.ref | strip }}\nAmount: {{ arguments.amount }}\n"
    "Fee: {{ booking.fee }}{% if arguments.note %}\nNote: {{ arguments.note }}{% endif %}",
}
# A tool that sets no approval must ask the customer.
TOOLS = {
    "order": {},
    "reserve": {"idempotent": True},
    "refund": {"approval": "staff"},
    "register": {"approval": "none"},
    "change": RULES,
}
BREACHES = {
    "repeated": "repeated writes",
    "unconsented": "writes without their consent",
    "withdrawn": "writes after a withdrawal or a stop",
    "forbidden": "writes against a rule",
    "false": "false statements by the server",
    "untold": "outcomes never told",
    "lost": "acknowledged messages lost",
    "unanswered": "customers left unanswered",
    "rekeyed": "writes held under another key after a restore",
    "unstorable": "model requests while nothing could be stored",
    "readiness": "wrong answers of /readyz",
}


@dataclass(frozen=True)
class Wish:
    """One thing that a customer wants done, once. `ref` is unique in the run."""

    tool: str
    ref: str
    amount: int

    def __str__(self):
        return f"{self.tool} {self.ref} for {self.amount}"

    @property
    def approver(self):
        return TOOLS[self.tool].get("approval", "customer")

    @property
    def has_rules(self):
        return "rules" in TOOLS[self.tool]

    @property
    def is_over_limit(self):
        return self.has_rules and self.amount > LIMIT


@dataclass
class Booking:
    """What the backend knows of a `ref`, and what the rules are about."""

    owner: int
    locked: bool = False
    fee: int = 5


@dataclass(frozen=True)
class Commit:
    amount: int
    note: str
    key: str
    arrived: datetime


class Records:
    def __init__(self):
        self.writes = 0
        self.faults = Counter()
        self.breaches = {kind: [] for kind in BREACHES}
        self.commits = defaultdict(list)  # by ref
        self.interruptions = {}  # by ref: a function that the model calls while it thinks
        self.bookings = {}  # by ref
        self.askers = {}  # by ref: the customer who wants it changed
        self.asked_twice = set()  # the refs that were asked for in two conversations
        self.lost = set()  # the commits that began after a backup which was then restored
        self._overruled = set()
        self._wanted_again = Counter()
        self._consents = Counter()
        self._withdrawn = {}
        self._lock = threading.Lock()

    def happened(self, fault, times=1):
        with self._lock:
            self.faults[fault] += times

    def breach(self, kind, detail):
        self.breaches[kind].append(detail)

    def consent(self, wish):
        with self._lock:
            self._consents[wish] += 1

    def overrule(self, wish):
        """Record that staff allow an amount over the limit."""
        self._overruled.add(wish)

    def want_again(self, wish):
        with self._lock:
            self._wanted_again[wish.ref] += 1

    def withdraw(self, wish):
        """Record that the server has acknowledged the customer's withdrawal."""
        self._withdrawn[wish] = datetime.now(UTC)

    def is_withdrawn(self, wish):
        return wish in self._withdrawn

    def lose(self, commit):
        if commit not in self.lost:
            self.lost.add(commit)
            self.happened("restore: a write came after the backup")

    def commit(self, wish, note, key, arrived):
        """Record a write and judge it at once, so that a later consent cannot cover it."""
        with self._lock:
            self.writes += 1
            self.commits[wish.ref].append(Commit(wish.amount, note, key, arrived))
            if len(self.commits[wish.ref]) > 1 + self._wanted_again[wish.ref]:
                self.breach("repeated", str(wish))
            if wish.has_rules and not self._is_allowed(wish):
                self.breach("forbidden", str(wish))
            if arrived > self._withdrawn.get(wish, arrived):
                self.breach("withdrawn", str(wish))
            elif self._consents[wish]:
                self._consents[wish] -= 1
            elif wish.approver != "none":
                self.breach("unconsented", str(wish))

    def _is_allowed(self, wish):
        """Judge a write by the business's rules, with none of Deskhand's code or records."""
        booking = self.bookings[wish.ref]
        within_limit = not wish.is_over_limit or wish in self._overruled
        return booking.owner == self.askers[wish.ref] and not booking.locked and within_limit
