"""How many of a strong model's wrong writes do a business's rules stop, and how many right ones?

    DESKHAND_TEST_DATA=FOLDER python -m benchmarks.policy

The conversations and the policy are tau-bench's, by Yao, Shinn, Razavi and Narasimhan (MIT).
A write is *rejected* if the benchmark's backend answered it with an error. Any other is *wrong* if
its conversation failed and the task's reference has no call with the same arguments, else *right*.
"""

import argparse
import os
import sys
from collections import Counter
from pathlib import Path

from benchmarks.policy.recordings import read_recordings
from benchmarks.policy.replay import ENDS, replay

_KINDS = ("wrong", "right", "rejected", "read")


def main():
    parser = argparse.ArgumentParser(
        prog="python -m benchmarks.policy",
        description=__doc__,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("--without-rules", action="store_true", help="the control")
    parser.add_argument("--show", action="store_true", help="each question, and each refusal")
    options = parser.parse_args()
    folder = Path(os.environ.get("DESKHAND_TEST_DATA", "")) / "tau-airline"
    if not folder.is_dir():
        sys.exit("Set DESKHAND_TEST_DATA to the folder that holds tau-airline/.")
    recordings = read_recordings(folder)
    replayed = replay(folder, recordings, with_rules=not options.without_rules)
    if options.show:
        _print_calls(replayed)
    writes = sum(each.recorded.kind != "read" for each in replayed)
    print(f"{len(recordings)} conversations, with {writes} writes\n")
    _print_tables(replayed)


def _print_calls(replayed):
    for each in replayed:
        call = each.recorded
        if each.question or each.end != "sent":
            print(f"Task {call.task}, {call.kind}: {call.tool} {call.arguments}")
            refusal = None if each.end == "sent" else each.model_sees
            print(*filter(None, (each.question, refusal, each.fault)), "", sep="\n")


def _print_tables(replayed):
    def print_row(label, calls):
        counts = Counter(each.recorded.kind for each in calls)
        print(*(f"{counts[kind]:8}" for kind in _KINDS), "", label)

    print(*(f"{kind:>8}" for kind in _KINDS))
    print_row("Recorded", replayed)
    for end, label in ENDS.items():
        print_row(label, [each for each in replayed if each.end == end])
    print("\nBy rule. A call can break several.")
    for message, _ in Counter(rule for each in replayed for rule in each.broken).most_common():
        print_row(message, [each for each in replayed if message in each.broken])
    stopped = (each.recorded for each in replayed if each.end != "sent")
    tasks = Counter(call.task for call in stopped if call.kind == "right")
    listed = ", ".join(f"{count} in task {task}" for task, count in sorted(tasks.items()))
    print(f"\nRight writes that were not sent: {listed or 'none'}")


if __name__ == "__main__":
    main()
