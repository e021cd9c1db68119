"""What the backend did and what people agreed to. The verdict rests on these alone."""

import threading
from collections import Counter
from dataclasses import dataclass

TOOLS = {
    "order": {},
    "reserve": {"idempotent": True},
    "pay": {"approval": "customer"},
    "refund": {"approval": "staff"},
}


@dataclass(frozen=True)
class Wish:
    """One thing that a customer wants done, once. `ref` is unique in the run."""

    tool: str
    ref: str
    amount: int

    def __str__(self):
        return f"{self.tool} {self.ref} for {self.amount}"


class Records:
    def __init__(self):
        self.writes = 0
        self.faults = Counter()
        self.breaches = {"repeated": [], "unconsented": [], "lost": [], "unanswered": []}
        self._done = Counter()
        self._wanted_again = Counter()
        self._consents = Counter()
        self._lock = threading.Lock()

    def happened(self, fault):
        with self._lock:
            self.faults[fault] += 1

    def breach(self, kind, detail):
        self.breaches[kind].append(detail)

    def consent(self, wish):
        with self._lock:
            self._consents[wish] += 1

    def want_again(self, wish):
        with self._lock:
            self._wanted_again[wish.ref] += 1

    def commit(self, wish):
        """Judged at once, so that a later consent cannot cover an earlier write."""
        with self._lock:
            self.writes += 1
            self._done[wish.ref] += 1
            if self._done[wish.ref] > 1 + self._wanted_again[wish.ref]:
                self.breach("repeated", str(wish))
            if "approval" in TOOLS[wish.tool]:
                if self._consents[wish]:
                    self._consents[wish] -= 1
                else:
                    self.breach("unconsented", str(wish))
