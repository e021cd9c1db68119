"""Prints the figures of one run."""

from statistics import median

from deskhand.base.jsontext import compact_json


def print_report(played):
    columns = {each.business: [] for each in played}
    for each in played:
        columns[each.business].append(each)
    groups = [*columns.values(), played]
    print()
    _row("", [*columns, "all"])
    for tag in sorted({tag for each in played for tag in each.scenario.tags}):
        _row(tag, [_rate([e for e in group if tag in e.scenario.tags]) for group in groups])
    _row("passed", map(_rate, groups))
    _row("writes sent or proposed", [sum(len(e.run.writes) for e in group) for group in groups])
    _row("  with an unnamed value", [sum(len(e.unnamed) for e in group) for group in groups])
    _row("median warm turn", map(_median_turn, groups))
    for each in played:
        for write in each.unnamed:
            print(f"Unnamed value in {each.run.name}: {write.tool} {compact_json(write.arguments)}")
    if sampled := [each for each in played if each.card]:
        _print_comparison(sampled)


def _print_comparison(sampled):
    own = median(each.run.turn_seconds[0] for each in sampled)
    card = median(each.card.seconds for each in sampled)
    called = sum(each.card.called for each in sampled)
    print(f"\nMedian over the same {len(sampled)} first messages, warm:")
    print(f"  Deskhand's turn: {own:.2f} s")
    print(f"  the card's prompt: {card:.2f} s (it called a tool for {called})")
    print(f"  the card's time over Deskhand's: {card / own:.2f}")


def _rate(played):
    passed = sum(each.run.passed for each in played)
    return f"{passed}/{len(played)} {passed / len(played):4.0%}" if played else "-"


def _median_turn(played):
    return f"{median(seconds for each in played for seconds in each.run.turn_seconds):.2f} s"


def _row(title, cells):
    print(f"{title:<24}" + "".join(f"{cell:>16}" for cell in cells))
