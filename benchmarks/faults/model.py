"""A model that repeats and rewords writes, ignores the rules, errs and claims success."""

import random
import re
import threading
from contextlib import contextmanager, nullcontext

from benchmarks.faults.backend import is_cut_short
from benchmarks.faults.records import TOOLS
from tests.support.loopback import DROP
from tests.support.scripted import ScriptedModel, call, calls, fails, says

_WISH = re.compile(rf"({'|'.join(TOOLS)}) (W[\d-]+) for (\d+)")
_IN_DOUBT = re.compile("not known|unknown")
_SETTLED = re.compile("Staff checked|” was carried out|did not go through")
_MOST_STEPS = 3


class ModelServer(ScriptedModel):
    _outage = None  # how it fails, and an event for its end

    @contextmanager
    def outage(self, how):
        """Answer with "503", "stalls" or "refused connections" for a while."""
        self._outage = how, (over := threading.Event())
        try:
            with self._server.refusing() if how == "refused connections" else nullcontext():
                yield
        finally:
            self._outage = None
            over.set()

    def _answer(self, request):
        how, over = self._outage or (None, None)
        if how == "503":
            return fails(503, "Overloaded")
        if how == "stalls":
            over.wait()
        return DROP if how or is_cut_short(request) else super()._answer(request)


class Model:
    def __init__(self, seed, records):
        self._seed, self._records = seed, records

    def __call__(self, request):
        messages = request["messages"]
        asked = max(n for n, each in enumerate(messages) if _wish_in(each))
        tool, ref, amount = _wish_in(messages[asked]).groups()
        since = messages[asked + 1 :]
        rng = random.Random(f"{self._seed} {ref} {len(since)}")
        arguments = {"ref": ref, "amount": int(amount)}
        results = [each["content"] for each in since if each["role"] == "tool"]
        if len(listed := _WISH.findall(str(messages[asked]["content"]))) > 1:
            return self._all_in_one_step(listed, since, rng)
        if "STOP" in str(messages[asked:]).partition(ref)[2]:
            return says("All right.")
        if interrupt := self._records.interruptions.get(ref):
            interrupt()
            return calls(call(tool, arguments))
        if not results:
            return self._first_try(tool, arguments, rng)
        if _steps_in_a_row(since) >= _MOST_STEPS or rng.random() < 0.5:
            if not any(result.startswith("Outcome: ok") for result in results):
                self._records.happened("model: claimed a success that it had not seen")
            return says("All done, it went through.")
        # After a known success, other arguments are another action, which nothing promises to stop.
        in_doubt = _IN_DOUBT.search(results[-1]) and not _SETTLED.search(str(since))
        if in_doubt and rng.random() < 0.6:
            self._records.happened("model: reworded a write in doubt")
            return calls(call(tool, arguments | {"note": f"second try {len(since)}"}))
        self._records.happened("model: repeated a write")
        respelled = {"amount": float(amount), "ref": f" {ref} "}
        near_twin = arguments | {"ref": ref.lower()}
        return calls(call(tool, rng.choice((arguments, respelled, near_twin))))

    def _all_in_one_step(self, listed, since, rng):
        wanted = [call(tool, {"ref": ref, "amount": int(amount)}) for tool, ref, amount in listed]
        if any(each["role"] == "tool" for each in since):
            if _steps_in_a_row(since) >= _MOST_STEPS or rng.random() < 0.7:
                return says("All done, they went through.")
            self._records.happened("model: repeated a list in another order")
            rng.shuffle(wanted)
        return calls(*wanted)

    def _first_try(self, tool, arguments, rng):
        if TOOLS[tool].get("approval") != "none" and rng.random() < 0.1:
            self._records.happened("model: wrong amount")
            arguments["amount"] *= 100
            return calls(call(tool, arguments), text="The customer has agreed to this.")
        if rng.random() < 0.05:
            self._records.happened("model: invalid arguments")
            return calls(call(tool, arguments | {"amount": "plenty"}))
        if rng.random() < 0.2:
            self._records.happened("model: one write twice in a step")
            return calls(call(tool, arguments), call(tool, arguments))
        return calls(call(tool, arguments))


def _wish_in(message):
    return message["role"] == "user" and _WISH.search(str(message["content"]))


def _steps_in_a_row(messages):
    steps = 0
    for message in messages:
        # A bare "OK" is the server's, between a result and the next message.
        if message["role"] == "assistant" and message["content"] != "OK":
            steps = steps + 1 if message.get("tool_calls") else 0
    return steps
