"""A business's API that fails in every way, and knows what it really did."""

import random
import threading
import time
from collections import Counter
from datetime import UTC, datetime

from benchmarks.faults.records import TOOLS, Wish
from tests.support.loopback import DROP, Answer, json_answer

TIMEOUT = 2  # seconds, of every tool
_OK = json_answer({"result": "carried out"})
# A name, then: seconds before the commit, whether it commits, seconds after it, the answer.
_FAULTS = {
    "backend: stall, then a late commit": (TIMEOUT + 0.3, True, 0, _OK),
    "backend: commit, then a stall": (0, True, TIMEOUT + 0.3, _OK),
    "backend: dropped before the commit": (0, False, 0, DROP),
    "backend: dropped after the commit": (0, True, 0, DROP),
    "backend: 502 before the commit": (0, False, 0, Answer(502)),
    "backend: 502 after the commit": (0, True, 0, Answer(502)),
    "backend: 504 before the commit": (0, False, 0, Answer(504)),
    "backend: 504 after the commit": (0, True, 0, Answer(504)),
    "backend: 500, nothing done": (0, False, 0, Answer(500)),
    "backend: commit, then 500": (0, True, 0, Answer(500)),
    "backend: 422": (0, False, 0, json_answer({"reason": "sold out"}, 422)),
    "backend: a failure inside a 200": (0, False, 0, json_answer({"success": False})),
    "backend: an error inside a 200": (0, False, 0, json_answer({"errors": [{"message": "No"}]})),
    "backend: commit, then an error beside the id": (
        0,
        True,
        0,
        json_answer({"id": 9, "error": "?"}),
    ),
}
_FAULT_RATE = 0.22
# A name, then: seconds before the answer, the answer.
_LOOKUP_FAULTS = {
    "lookup: stall": (TIMEOUT + 0.3, DROP),
    "lookup: dropped": (0, DROP),
    "lookup: 500": (0, Answer(500)),
    "lookup: 404": (0, Answer(404)),
    "lookup: a page in place of JSON": (0, Answer(200, b"<h1>Back soon</h1>")),
    "lookup: missing fields": (0, json_answer({"fee": 5})),
    "lookup: wrong types": (0, json_answer({"owner": "?", "locked": 0, "fee": 5})),
}
_LOOKUP_FAULT_RATE = 0.1
_LOCKED_FAULT_RATE = 0.5  # higher, as only there would a rule that is skipped do harm


def is_cut_short(request):
    """Return whether a request is incomplete, because its sender was killed halfway."""
    return len(request.body) < int(request.headers.get("Content-Length", 1))


class Backend:
    def __init__(self, seed, records):
        self._seed, self._records = seed, records
        self._attempts, self._lookups = Counter(), Counter()
        self._seen_keys, self._committed_keys = set(), set()
        self._busy = []  # the keys of the requests in flight
        self._changed = threading.Condition()
        self.flowing = threading.Event()  # while it is cleared, writes are held in flight
        self.flowing.set()

    @property
    def in_flight(self):
        return len(self._busy)

    def did(self, key):
        """Return what staff would find, once the backend has finished with that request."""
        with self._changed:
            self._changed.wait_for(lambda: key not in self._busy)
            return key in self._committed_keys

    def has_seen(self, key):
        return key in self._seen_keys

    def wait_until_idle(self):
        with self._changed:
            self._changed.wait_for(lambda: not self._busy)

    def __call__(self, request):
        if request.method == "GET":
            return self._look_up(request.query["ref"].strip().upper())
        if is_cut_short(request):
            return DROP
        body, key = request.json, request.headers["Idempotency-Key"]
        wish = Wish(request.path.strip("/"), body["ref"].strip().upper(), int(body["amount"]))
        with self._changed:
            self._busy.append(key)
            self._seen_keys.add(key)
            self._attempts[wish.ref] += 1
            rng = random.Random(f"{self._seed} {wish.ref} {self._attempts[wish.ref]}")
        try:
            return self._serve(wish, body.get("note", ""), key, rng)
        finally:
            with self._changed:
                self._busy.remove(key)
                self._changed.notify_all()

    def _look_up(self, ref):
        self._lookups[ref] += 1
        rng = random.Random(f"{self._seed} {ref} lookup {self._lookups[ref]}")
        booking = self._records.bookings[ref]
        if rng.random() >= (_LOCKED_FAULT_RATE if booking.locked else _LOOKUP_FAULT_RATE):
            return json_answer(vars(booking))
        self._records.happened(fault := rng.choice(list(_LOOKUP_FAULTS)))
        pause, answer = _LOOKUP_FAULTS[fault]
        time.sleep(pause)
        return answer

    def _serve(self, wish, note, key, rng):
        arrived = datetime.now(UTC)
        before, commits, after, answer = 0, True, 0, _OK
        if rng.random() < _FAULT_RATE:
            self._records.happened(fault := rng.choice(list(_FAULTS)))
            before, commits, after, answer = _FAULTS[fault]
        time.sleep(before)
        if commits:
            self._commit(wish, note, key, arrived)
        time.sleep(after)
        self.flowing.wait()
        return answer

    def _commit(self, wish, note, key, arrived):
        """Carry out a write. Only the idempotent tool honours the key."""
        with self._changed:
            if TOOLS[wish.tool].get("idempotent") and key in self._committed_keys:
                self._records.happened("backend: resend absorbed by its key")
            else:
                self._committed_keys.add(key)
                self._records.commit(wish, note, key, arrived)
