"""`deskhand apply`."""

from collections import Counter
from pathlib import Path
from typing import Annotated

import typer

from deskhand.cli.options import (
    AccountOption,
)
from deskhand.cli.output import remark, say
from deskhand.cli.running import run

_MARKS = {"add": ("+", "green"), "change": ("~", "yellow"), "delete": ("-", "red")}


def apply(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="As `deskhand export` writes it.")],
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Show the difference, and change nothing.")
    ] = False,
    prune: Annotated[
        bool, typer.Option("--prune", help="Delete what the file's sections do not list.")
    ] = False,
    account: AccountOption = None,
) -> None:
    """Make the account match a configuration file: all of it, or nothing."""
    # Slow to import.
    from deskhand.accounts.roles import Actor
    from deskhand.app.wiring import open_services
    from deskhand.base.settings import load_settings
    from deskhand.cli.choosing import choose_account
    from deskhand.portability import configuration

    wanted = configuration.read(file)

    async def applied() -> list[configuration.Change]:
        async with open_services(load_settings()) as app:
            by = Actor(await app.db.read(choose_account, account), "admin", "deskhand apply")
            return await configuration.apply(app, by, wanted, prune=prune, dry_run=dry_run)

    changes = run(applied())
    for change in changes:
        if change.action == "keep":
            remark(f'The {change.noun} "{change.name}" is not in the file. --prune deletes it.')
            continue
        mark, colour = _MARKS[change.action]
        say(f"{mark} {change.noun} {change.name}", colour)
        for line in change.details:
            say(f"    {line}")
    counts = Counter(change.action for change in changes)
    added, changed, deleted = (counts[action] for action in ("add", "change", "delete"))
    if not added + changed + deleted:
        say("Nothing to change.")
    elif dry_run:
        say(f"Dry run: {added} to add, {changed} to change, {deleted} to delete.", "bold")
    else:
        say(f"Applied: {added} added, {changed} changed, {deleted} deleted.", "bold")
