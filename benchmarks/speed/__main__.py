"""How fast is the real server, driven over HTTP against a scripted model and backend?

Run `python -m benchmarks.speed NAME` from the repository's root, on Linux. `latency` and
`fairness` go by the clock, and need a machine that does nothing else.
"""

import argparse

import uvloop

from benchmarks.speed import cpu, fairness, latency, length, memory, prefix, rules, spans, trips


def main():
    parser = argparse.ArgumentParser(prog="python -m benchmarks.speed", description=__doc__)
    commands = parser.add_subparsers(required=True)
    for module in (cpu, trips, latency, length, memory, prefix, rules, spans, fairness):
        name, summary = module.__name__.rpartition(".")[2], module.__doc__.partition("\n")[0]
        commands.add_parser(name, help=summary).set_defaults(measure=module.measure)
    uvloop.run(parser.parse_args().measure())


if __name__ == "__main__":
    main()
