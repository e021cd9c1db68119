"""`deskhand test`, which plays scenarios. The work is done in `scenario_runner`."""

from pathlib import Path
from typing import Annotated

import typer

from deskhand.base.errors import CallerError, Invalid
from deskhand.cli.event_loop import run
from deskhand.cli.terminal import echo_error

_MAX_REPEAT = 1000
_DEMO = Path(__file__).parents[1] / "demo" / "scenarios.yaml"


def scenarios_command(
    paths: Annotated[
        list[Path] | None, typer.Argument(metavar="PATH", help="YAML files, or folders of them.")
    ] = None,
    *,
    demo: Annotated[bool, typer.Option("--demo", help="Run the demo's scenarios.")] = False,
    account: Annotated[
        int | None, typer.Option(metavar="N", help="Test this account of the installation.")
    ] = None,
    config: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Test this configuration file.")
    ] = None,
    tags: Annotated[
        list[str] | None,
        typer.Option("--tag", metavar="TAG", help="Only scenarios with this tag. Repeatable."),
    ] = None,
    models: Annotated[
        list[str] | None,
        typer.Option("--model", metavar="NAME", help="Use this model. Repeat it to compare."),
    ] = None,
    repeat: Annotated[
        int, typer.Option(min=1, max=_MAX_REPEAT, metavar="N", help="Run each scenario N times.")
    ] = 1,
    junit: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write the results as JUnit XML.")
    ] = None,
) -> None:
    """Play scenarios against an assistant, with canned answers in place of your backend.

    Exits with 0 if all pass, 1 if one fails, and 2 for bad input.
    """
    from deskhand.cli.scenario_runner import (
        RunOptions,
        run_scenarios,
    )

    files = [*(paths or []), *([_DEMO] if demo else [])]
    try:
        if not files:
            raise Invalid("Give a file or a folder of scenarios, or try --demo.")
        if config and account is not None:
            raise Invalid("Give only one of --account and --config.")
        options = RunOptions(files, account, config, tags or [], models or [], repeat, junit)
        passed = run(run_scenarios(options))
    except CallerError as error:
        echo_error(error.explanation)
        raise typer.Exit(2) from None
    if not passed:
        raise typer.Exit(1)
