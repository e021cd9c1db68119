"""Measures how well outcomes are derived from logs, and what that costs.

    DESKHAND_TEST_DATA=FOLDER python -m benchmarks.outcomes [--tune]

It reads the labelled messages of held_out.yaml, and tau-airline's odd tasks. `--tune` takes
tuning.yaml and the even tasks, and shows the mistakes. Public data needs the folder.
"""

import json
import os
import sys
import time
import timeit
from collections import Counter
from datetime import UTC, datetime
from itertools import pairwise
from pathlib import Path

import yaml

from deskhand.analytics.outcomes import assess
from deskhand.conversations.entries import (
    Entry,
    Message,
    ModelStep,
    Note,
    OwnerChange,
    ToolCall,
    ToolResult,
)
from deskhand.language.dialogue_acts import read_customer, read_reply

TUNE = "--tune" in sys.argv
HERE = Path(__file__).parent
NOW = datetime.now(UTC)
WRITES = ("book_", "cancel_", "update_", "send_")


def report(name, texts, is_right):
    wrong = [text for text in texts if not is_right(text)]
    print(f"{name:62} {len(texts) - len(wrong):5}/{len(texts)}")
    for text in wrong[:25] if TUNE else ():
        print(f"    {str(text)[-300:]!r}")


def log_of(*bodies):
    return [Entry(seq, NOW, body) for seq, body in enumerate(bodies, 1)]


def judge(reply, *reactions):
    """Return the outcome of a question with this reply, and whether the question stays open."""
    later = (Message("customer", text) for text in reactions)
    found = assess(log_of(Message("customer", "Vegan menu?"), Message("assistant", reply), *later))
    return found.outcome, bool(found.open_questions)


def is_request(text):
    words = read_customer(text)
    is_for_person = words.act == "wants_person"
    return (words.act in ("question", "statement") or is_for_person) and not words.complains


def labelled_messages():
    checks = {
        "no_answer": lambda text: judge(text) == ("unanswered", True),
        "answer": lambda text: judge(text) == ("resolved", False),
        "asks_back": lambda text: judge(text) == ("unanswered", False),
        "complaint": lambda text: read_customer(text).complains,
        "no_complaint": lambda text: not read_customer(text).complains,
        "small_talk": lambda text: (
            assess(log_of(Message("customer", text))).outcome == "no_request"
        ),
        "wants_person": lambda text: read_customer(text).wants_person,
    }
    file = HERE / ("tuning.yaml" if TUNE else "held_out.yaml")
    for label, lists in yaml.safe_load(file.read_bytes()).items():
        report(f"labelled: {label}", [t for each in lists.values() for t in each], checks[label])
    support = yaml.safe_load((HERE.parent / "language" / "support.yaml").read_bytes())
    report("support: a request, no complaint", [t for e in support.values() for t in e], is_request)


def airline_log(messages):
    """Return a recorded conversation as Deskhand would have logged it."""
    bodies, calls = [], {}
    for message in messages:
        text = (message["content"] or "").replace("###STOP###", "").strip()
        if message["role"] == "tool":
            seq, name = calls[message["tool_call_id"]]
            failed, action = text.startswith("Error"), name if name.startswith(WRITES) else None
            outcome = "failed" if failed else "ok"
            bodies.append(ToolResult("", seq, outcome, text, action=action, rejected=failed))
            if name == "transfer_to_human_agents":
                bodies += [
                    Note("assistant", bodies[seq - 1].arguments["summary"]),
                    OwnerChange("staff", "auto"),
                ]
        elif message.get("tool_calls"):
            for call in message["tool_calls"]:
                name, arguments = call["function"]["name"], call["function"]["arguments"]
                bodies.append(ToolCall("", name, json.loads(arguments), ModelStep(len(bodies))))
                calls[call["id"]] = len(bodies), name
        elif text:
            bodies.append(Message("customer" if message["role"] == "user" else "assistant", text))
    return log_of(*bodies)


def airline(folder):
    runs = [json.loads(line) for line in (folder / "runs.jsonl").read_text().splitlines()]
    runs = [run for run in runs if run["task"] % 2 != TUNE]
    logs = [airline_log(run["messages"]) for run in runs]
    messages = [each.body for log in logs for each in log if isinstance(each.body, Message)]
    replies = [
        (entry.body.text, isinstance(before.body, ToolResult))
        for log in logs
        for before, entry in pairwise(log)
        if isinstance(entry.body, Message) and entry.body.author == "assistant"
    ]
    said = [each.text for each in messages if each.author == "customer"]
    report(
        "tau-airline: reply taken for no admission", replies, lambda t: not read_reply(*t).admission
    )
    report(
        "tau-airline: message taken for no complaint",
        said,
        lambda t: not read_customer(t).complains,
    )
    openings = [
        (log[0].body.text, log[1].body.text) for log in logs if isinstance(log[1].body, Message)
    ]
    report(
        "tau-airline: not resolved if they leave after the first reply",
        openings,
        lambda each: (
            assess(log_of(*map(Message, ("customer", "assistant"), each))).outcome != "resolved"
        ),
    )
    for reward in (1, 0):
        alike = (log for run, log in zip(runs, logs, strict=True) if run["reward"] == reward)
        counts = Counter(each.handoff_reason or each.outcome for each in map(assess, alike))
        print(f"tau-airline, reward {reward}: {dict(counts.most_common())}")
    start = time.process_time()
    entries = sum(len(log) for log in logs if assess(log))
    spent = (time.process_time() - start) * 1000 / len(logs)
    print(f"CPU for a conversation of {entries / len(logs):.0f} entries: {spent:.2f} ms")


def xquad(folder):
    for code in ("en", "de"):
        articles = json.loads((folder / f"{code}.json").read_bytes())["data"]
        paragraphs = [each for article in articles for each in article["paragraphs"]]
        asked = [qa["question"] for each in paragraphs for qa in each["qas"]]
        report(f"XQuAD {code}: a question is a request, no complaint", asked, is_request)
        texts = [each["context"] for each in paragraphs]
        report(
            f"XQuAD {code}: a paragraph is an answer", texts, lambda t: judge(t)[0] == "resolved"
        )


def growth():
    """Print what ten times the entries cost, and what the longest messages do."""

    def cost(entries):
        return min(timeit.repeat(lambda: assess(entries), timer=time.process_time, number=1))

    def unanswered(count):
        pairs = (
            (f"Do you sell part {n}?", "I don't know." if n % 2 else "Yes.") for n in range(count)
        )
        return log_of(*(m for pair in pairs for m in map(Message, ("customer", "assistant"), pair)))

    print(
        f"CPU for 10 times the entries: {cost(unanswered(5000)) / cost(unanswered(500)):.1f} times"
    )
    fillers = "a", " ", "i don't ", "@", "a@", "no ", ". ", "/", "?", "ﷺ", "keine "
    long = [(each * 32_000)[:32_000] for each in fillers]
    logs = [log_of(Message("customer", f"Why {t}"), Message("assistant", t)) for t in long]
    print(f"CPU for the worst pair of 32 KB messages: {max(map(cost, logs)) * 1000:.1f} ms")


if __name__ == "__main__":
    labelled_messages()
    if data := os.environ.get("DESKHAND_TEST_DATA"):
        airline(Path(data, "tau-airline"))
        xquad(Path(data, "xquad"))
    growth()
