"""What `deskhand test` prints."""

from collections.abc import Sequence
from textwrap import indent

from rich.cells import cell_len

from deskhand.cli.output import inert, say, stdout
from deskhand.scenarios.scoring import Record, Score, explained

_HEADINGS = ("Model", "Pass rate", "Every time", "Median turn", "Tokens in", "Tokens out")


def show_latest_run(record: Record, position: str) -> None:
    """Print a run's result. Explain a failure at once, as long runs get interrupted."""
    run = record.runs[-1]
    stdout.print(
        inert(f"{position} ", "dim")
        + (inert("pass", "green") if run.passed else inert("FAIL", "bold red"))
        + inert(f"  {record.name}")
        + inert(f"  {sum(run.turn_seconds):.1f} s", "dim")
    )
    if not run.passed and all(each.misses != run.misses for each in record.runs[:-1]):
        say(indent(explained(run), "    ") + "\n")


def show_summary(score: Score, repeat: int) -> None:
    say()
    for record in score.failed:
        times = f" {len(record.failures)} of {repeat} times" if repeat > 1 else ""
        say(f"Failed{times}: {record.name} ({record.file})", "red")
    if any(run.unchecked for run in score.runs):
        say("The values of credentials were not compared: they were recorded elsewhere.", "yellow")
    for slug in sorted({slug for run in score.runs for slug in run.inexact}):
        say(f"The canned answer of {slug} is cut or masked, so any edit of its templates fails.")
    always = f" all {repeat} times" if repeat > 1 else ""
    say(f"Scenarios that passed{always}: {_always_passed(score)}.", "bold")


def show_comparison(scores: Sequence[Score]) -> None:
    """Print a row for each model. A rich table would cut names to a CI log's 80 columns."""
    rows = [_HEADINGS, *map(_row, scores)]
    widths = [max(map(cell_len, column)) for column in zip(*rows, strict=True)]
    say()
    for name, *figures in rows:
        say("  ".join([name.ljust(widths[0]), *map(str.rjust, figures, widths[1:])]))


def _row(score: Score) -> tuple[str, ...]:
    runs = score.runs
    return (
        score.model or "",
        _share(sum(run.passed for run in runs), len(runs)),
        _always_passed(score),
        f"{score.median_turn:.2f} s",
        f"{sum(run.tokens.input_tokens for run in runs):,}",
        f"{sum(run.tokens.output_tokens for run in runs):,}",
    )


def _always_passed(score: Score) -> str:
    return _share(len(score.records) - len(score.failed), len(score.records))


def _share(part: int, whole: int) -> str:
    return f"{part}/{whole} ({100 * part // whole}%)"  # rounded down, so that 100% means all
