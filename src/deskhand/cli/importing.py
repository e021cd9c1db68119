"""`deskhand import`."""

import os
import sys
from contextlib import aclosing, closing
from dataclasses import replace
from typing import TYPE_CHECKING, Annotated

import typer

from deskhand.base.errors import Invalid
from deskhand.base.jsontext import compact_json
from deskhand.cli.keyboard import is_terminal
from deskhand.cli.options import (
    AccountOption,
)
from deskhand.cli.output import say
from deskhand.cli.running import run

if TYPE_CHECKING:
    from deskhand.portability.importing import ImportedTool, ImportReport


def import_tools(
    file: Annotated[
        typer.FileBinaryRead, typer.Argument(help="The file, or - for standard input.")
    ],
    dry_run: Annotated[bool, typer.Option("--dry-run", help="List, and change nothing.")] = False,
    base_url: Annotated[
        str | None, typer.Option(metavar="URL", help="Where the API is, instead of the file's.")
    ] = None,
    only: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="Only this tool. Repeatable.")
    ] = None,
    credentials_env: Annotated[
        str | None,
        typer.Option(metavar="VARIABLE", help="The variable that holds KEY, or NAME:SECRET."),
    ] = None,
    overwrite: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="In this tool, the file wins over edits. Repeatable."),
    ] = None,
    yes: Annotated[bool, typer.Option("--yes", help="Update tools without asking.")] = False,
    account: AccountOption = None,
) -> None:
    """Import tools from Captain, Happ, an OpenAPI file or cURL commands."""
    # Slow to import.
    from deskhand.accounts.roles import Actor
    from deskhand.base.egress import Egress
    from deskhand.base.installation import open_installation
    from deskhand.base.settings import load_settings
    from deskhand.cli.choosing import choose_account
    from deskhand.portability.formats import MAX_FILE_BYTES
    from deskhand.portability.importing import Importer
    from deskhand.portability.planning import Choices
    from deskhand.portability.records import COMMAND

    credentials = os.environ.get(credentials_env, "").strip() if credentials_env else None
    if credentials == "":
        raise Invalid("No variable of this name is set.", field="--credentials-env")
    choices = Choices(dry_run, base_url, only or (), credentials, overwrite or ())
    data, settings = file.read(MAX_FILE_BYTES + 1), load_settings()
    db, vault = open_installation(settings)

    async def work(choices: Choices) -> "ImportReport":
        actor = Actor(await db.read(choose_account, account), "admin", COMMAND)
        async with aclosing(Egress(settings.allow_hosts)) as egress:
            return await Importer(db, vault, egress, settings.max_tools, actor).run(data, choices)

    with closing(db):
        if not (dry_run or yes) and is_terminal() and sys.stdout.isatty():
            _ask_before_updates(run(work(replace(choices, dry_run=True))))
        _show(run(work(choices)), dry_run)


def _ask_before_updates(preview: "ImportReport") -> None:
    if updates := [tool for tool in preview.tools if tool.change == "updated"]:
        for tool in updates:
            _show_tool(tool)
        typer.confirm("Update these tools?", abort=True)


def _show_tool(tool: "ImportedTool") -> None:
    state = "kept" if tool.kept and tool.change == "unchanged" else tool.change
    say(f"{state:<9} {tool.slug}  {tool.http_method} {tool.endpoint_url}")
    for each in tool.differences:
        change = "changed" if each.secret else f"{_value(each.old)} -> {_value(each.new)}"
        say(f"{'':<9} {each.field}: {change}")
    for each in tool.kept:
        values = "" if each.secret else f" {_value(each.old)}, not {_value(each.new)}"
        say(f"{'':<9} {each.field}: kept{values}", "yellow")
    for warning in tool.warnings:
        say(f"{'':<9} {warning}", "dim")


def _value(value: object) -> str:
    return "(none)" if value is None else compact_json(value)


def _show(report: "ImportReport", dry_run: bool) -> None:
    for tool in report.tools:
        _show_tool(tool)
    for skipped in report.skipped:
        say(f"{'skipped':<9} {skipped.name}: {skipped.reason}", "yellow")
    if waiting := sum(tool.needs_credentials for tool in report.tools):
        say(f"Switched off for want of credentials: {waiting}. Give them with --credentials-env.")
    if partial := sum(bool(tool.kept) for tool in report.tools):
        say("To take the file's values in place of those that were kept, add --overwrite NAME.")
    outcome = "Nothing was changed. Ready to import" if dry_run else "Imported"
    kept = f" Not whole, since stored values were kept: {partial}." if partial else ""
    say(f"{outcome}: {len(report.tools) - partial}. Skipped: {len(report.skipped)}.{kept}", "bold")
