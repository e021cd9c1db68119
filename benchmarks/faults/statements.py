"""Compares what the server told a person with what the backend did."""

import re
from collections import defaultdict
from dataclasses import dataclass
from datetime import datetime


@dataclass(frozen=True)
class Statement:
    conversation: str
    at: datetime
    notice: str
    text: str
    amount: int | None
    note: str

    def names(self, other):
        return (self.amount, self.note) == (other.amount, other.note)


def judge(records, logs, clock, cut_off):
    """Record each false or missing statement in one person's conversations, once all is settled.

    `cut_off` has a conversation's id and a ref for each turn that a restore left to staff.
    """
    said, called = defaultdict(list), defaultdict(set)
    for id, entries in logs.items():
        for entry in entries:
            if entry["kind"] == "tool_call":
                called[entry["arguments"]["ref"].strip().upper()].add(id)
            elif entry.get("notice"):
                ref, statement = _read(id, entry, clock)
                said[ref].append(statement)
    for ref in called.keys() | said.keys():
        statements, commits = said[ref], records.commits[ref]
        for each in statements:
            if not _is_true(each, statements, commits):
                records.breach("false", f"{ref}: {each.text.splitlines()[0]}")
        known = [each for each in commits if each not in records.lost]
        if not _all_is_told(statements, known, {c for c in called[ref] if (c, ref) not in cut_off}):
            records.breach("untold", f"{ref} in {', '.join(called[ref])}")


def _read(conversation, entry, clock):
    shown = dict(re.findall(r"^(\w+): (.*)$", entry["text"], re.MULTILINE))
    amount = int(float(shown["Amount"])) if "Amount" in shown else None
    at, note = clock.true_time(datetime.fromisoformat(entry["at"])), shown.get("Note", "")
    statement = Statement(conversation, at, entry["notice"], entry["text"], amount, note)
    return shown.get("Ref", "").upper(), statement


def _is_true(statement, statements, commits):
    took_effect = sum(statement.names(c) and c.arrived < statement.at for c in commits)
    successes = [s for s in statements if s.notice == "done" and s.names(statement)]
    told = [each for each in successes if each.at <= statement.at]
    if statement.notice == "done":
        return sum(each.conversation == statement.conversation for each in told) <= took_effect
    if statement.notice != "not_done":
        return True  # "unknown" and "waiting" claim nothing
    if "a second time" in statement.text:
        return 0 < took_effect <= len(told)
    if "” was not carried out." in statement.text:
        return took_effect == 0
    # It may be about a repeat that the customer wanted, but must not hide a success.
    return took_effect <= len(told)


def _all_is_told(statements, commits, conversations):
    last = {(each.conversation, each.amount, each.note): each.notice for each in statements}
    return (
        sum(each.notice == "done" for each in statements) >= len(commits)
        and conversations <= {each.conversation for each in statements}
        and set(last.values()) <= {"done", "not_done"}
    )
