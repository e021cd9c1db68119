"""Is every write made once, with consent and by the rules, and every customer told the truth?

Run `python -m benchmarks.faults` from the repository's root. The seed fixes the dice of the
customers, the model and the backend. Timing is the machine's, so two runs differ in their counts.
"""

import argparse
import sys
import time
from contextlib import nullcontext

from benchmarks.faults.protections import PROTECTIONS
from benchmarks.faults.records import BREACHES
from benchmarks.faults.run import FAULTS, run
from tests.support.cluster import Cluster


def main():
    parser = argparse.ArgumentParser(prog="python -m benchmarks.faults", description=__doc__)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--writes", type=int, default=1000, help="at least this many are committed")
    for kind, (_, default) in FAULTS.items():
        parser.add_argument(f"--{kind.replace('_', '-')}", type=int, default=default)
    parser.add_argument("--postgres", action="store_true", help="two servers, and its restarts")
    parser.add_argument("--without", choices=PROTECTIONS, help="a protection to remove")
    options = parser.parse_args()
    faults = {kind: getattr(options, kind) for kind in FAULTS}
    if options.writes < 1 or min(faults.values()) < 0:
        parser.error("Give at least 1 for --writes, and at least 0 for each kind of fault.")
    began = time.monotonic()
    with Cluster() if options.postgres else nullcontext() as cluster:
        records, messages = run(options.seed, options.writes, faults, cluster, options.without)
    took = time.monotonic() - began
    print(f"Seed {options.seed}: {records.writes} writes, {messages} messages, {took:.0f} s\n")
    for fault, count in sorted(records.faults.items()):
        print(f"{count:6}  {fault}")
    print()
    for kind, label in BREACHES.items():
        found = records.breaches[kind]
        print(f"{len(found):6}  {label}", *(f"[{each}]" for each in found[:3]))
    return int(any(records.breaches.values()))


if __name__ == "__main__":
    sys.exit(main())
