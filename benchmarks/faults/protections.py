"""Copies of the server that lack one protection, to show that the run's counts can rise."""

import shutil
from pathlib import Path

import deskhand

SOURCE = Path(deskhand.__file__).parent
_CHECKS = "actions/checks.py"
# The count that must rise, and the edits: a file, a text that stands in it once, its replacement.
PROTECTIONS = {
    "ledger": (
        "repeated",
        [
            (
                _CHECKS,
                "return ledger.list_duplicates(",
                "return [] and ledger.list_duplicates(",
            )
        ],
    ),
    "person": (
        "repeated",
        [("conversations/contacts.py", "if conversation.is_trial:", "if True:")],
    ),
    "doubt": ("false", [("tools/http/outcome.py", "if status == 501 or", "if status <= 501 or")]),
    "body": (
        "false",
        [("tools/http/response.py", 'if writes else "ok", None', 'if False else "ok", None')],
    ),
    "consent": (
        "unconsented",
        [("tools/definition.py", '("customer" if self.', '("none" if self.')],
    ),
    "withdrawal": (
        "withdrawn",
        [("actions/decisions.py", 'prompt, answers_another = "", False', "return False")],
    ),
    "replacement": (
        "withdrawn",
        [("actions/waiting.py", "if corrects is False:", "if True:")],
    ),
    "burst": (
        "withdrawn",
        [
            ("assistants/model_step.py", "not writes and (insist or", "insist or (not writes and"),
            (_CHECKS, "missed = facts.missed if call.spec.writes else []", "missed = []"),
        ],
    ),
    "rules": ("forbidden", [(_CHECKS, "(rules_hold, {", "(lambda *_: ALLOW, {")]),
    "recheck": (
        "forbidden",
        [(_CHECKS, '(rules_hold, {"model", "approval", ', '(rules_hold, {"model", ')],
    ),
    "lookup": (
        "forbidden",
        [
            (
                _CHECKS,
                "return verdicts.against_",
                "return ALLOW if gathered.ruling.fault else verdicts.against_",
            )
        ],
    ),
    "limit": ("forbidden", [(_CHECKS, ") or facts.needs_overruling", ")")]),
    "shown": ("unconsented", [(_CHECKS, "(still_as_shown, {", "(lambda *_: ALLOW, {")]),
    "hold": ("repeated", [("operations/backup.py", "if nothing_ran_since:", "if True:")]),
    "keys": (
        "rekeyed",
        [
            (
                "actions/idempotency_keys.py",
                "bytes=digest[:16]",
                "bytes=__import__('os').urandom(16)",
            )
        ],
    ),
    "probe": ("unstorable", [("base/write_probe.py", "if not db.is_in_doubt():", "if True:")]),
    "return": (
        "unanswered",
        [("assistants/outages.py", "if by_itself else None", "if False else None")],
    ),
    "clock": (
        "unanswered",
        [
            ("base/jobs/worker.py", "jobs.c.postponed_at.is_(None) | (jobs", "(jobs"),
            ("base/jobs/worker.py", " | (now < jobs.c.postponed_at))", ")"),
        ],
    ),
    "notices": (
        "untold",
        [
            (
                "actions/outcome_notices.py",
                "if last != message.notice:",
                'if last != message.notice and conversation.owner == "assistant":',
            )
        ],
    ),
}


def copy_without(protection, folder):
    """Return the folder to put on the servers' PYTHONPATH."""
    copy = shutil.copytree(
        SOURCE, folder / "deskhand", ignore=shutil.ignore_patterns("__pycache__")
    )
    for name, old, new in PROTECTIONS[protection][1]:
        text = (copy / name).read_text()
        if text.count(old) != 1:
            raise LookupError(f"{name} no longer has one {old!r}. Update this protection.")
        (copy / name).write_text(text.replace(old, new))
    return folder
