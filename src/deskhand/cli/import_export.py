"""`deskhand export`, `apply` and `import`."""

import json
import os
import sys
from collections import Counter
from contextlib import aclosing, closing
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from deskhand.base.errors import Invalid
from deskhand.base.jsontext import compact_json
from deskhand.cli.event_loop import run
from deskhand.cli.options import AccountOption
from deskhand.cli.terminal import echo, echo_note, is_terminal

if TYPE_CHECKING:
    from deskhand.import_export.importer import ImportedTool, ImportReport

_MARKS = {"add": ("+", "green"), "change": ("~", "yellow"), "delete": ("-", "red")}


def export(
    file: Annotated[
        Path | None,
        typer.Argument(metavar="[FILE]", help="Default: standard output, with uploads embedded."),
    ] = None,
    account: AccountOption = None,
    schema: Annotated[
        bool, typer.Option("--schema", help="Write the file format's JSON Schema instead.")
    ] = False,
) -> None:
    """Write assistants, tools, channels and knowledge sources as YAML, without secrets."""
    from deskhand.base.installation import open_installation
    from deskhand.base.settings import load_settings
    from deskhand.cli.selection import select_account
    from deskhand.import_export import configuration
    from deskhand.import_export.configuration.schema import json_schema

    file = None if file == Path("-") else file
    if schema:
        _write(file, json.dumps(json_schema(), indent=2, ensure_ascii=False) + "\n", {})
        return

    # The data alone is opened, so that no model or provider key has to be there.
    db, vault = open_installation(load_settings())

    async def exported() -> configuration.Export:
        account_id = await db.read(select_account, account)
        folder = f"{file.stem}-files" if file else None
        return await db.read(configuration.export, vault, account_id, folder)

    with closing(db):
        made = run(exported())
    _write(file, made.text, made.files)
    if file:
        echo_note(f"Wrote {file}" + (f", and uploads in {file.stem}-files." if made.files else "."))
    for warning in made.warnings:
        echo_note(warning)
    if made.variables:
        echo_note("Secrets are left out. To apply this elsewhere, set:")
        echo_note("\n".join(f"  {name}" for name in made.variables))


def _write(file: Path | None, text: str, beside: dict[str, bytes]) -> None:
    if file is None:
        sys.stdout.buffer.write(text.encode())  # UTF-8, whatever the terminal uses
        return
    try:
        for name, content in (beside | {file.name: text.encode()}).items():
            (file.parent / name).parent.mkdir(parents=True, exist_ok=True)
            (file.parent / name).write_bytes(content)
    except OSError as error:
        raise Invalid(f"{error.filename or file} cannot be written: {error.strerror}.") from None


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
    from deskhand.accounts.roles import Actor
    from deskhand.app.wiring import open_services
    from deskhand.base.settings import load_settings
    from deskhand.cli.selection import select_account
    from deskhand.import_export import configuration

    wanted = configuration.read(file)

    async def applied() -> list[configuration.ResourceChange]:
        async with open_services(load_settings()) as app:
            by = Actor(await app.db.read(select_account, account), "admin", "deskhand apply")
            return await configuration.apply(app, by, wanted, prune=prune, dry_run=dry_run)

    changes = run(applied())
    for change in changes:
        if change.action == "keep":
            echo_note(f'The {change.noun} "{change.name}" is not in the file. --prune deletes it.')
            continue
        mark, colour = _MARKS[change.action]
        echo(f"{mark} {change.noun} {change.name}", colour)
        for line in change.details:
            echo(f"    {line}")
    counts = Counter(change.action for change in changes)
    added, changed, deleted = (counts[action] for action in ("add", "change", "delete"))
    if not added + changed + deleted:
        echo("Nothing to change.")
    elif dry_run:
        echo(f"Dry run: {added} to add, {changed} to change, {deleted} to delete.", "bold")
    else:
        echo(f"Applied: {added} added, {changed} changed, {deleted} deleted.", "bold")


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
    from deskhand.accounts.roles import Actor
    from deskhand.base.egress import Egress
    from deskhand.base.installation import open_installation
    from deskhand.base.settings import load_settings
    from deskhand.cli.selection import select_account
    from deskhand.import_export.formats import MAX_FILE_BYTES
    from deskhand.import_export.importer import Importer, ImportOptions
    from deskhand.import_export.store import IMPORT_ACTOR

    credentials = os.environ.get(credentials_env, "").strip() if credentials_env else None
    if credentials == "":
        raise Invalid("No variable of this name is set.", field="--credentials-env")
    choices = ImportOptions(dry_run, base_url, only or (), credentials, overwrite or ())
    data, settings = file.read(MAX_FILE_BYTES + 1), load_settings()
    db, vault = open_installation(settings)

    async def work(choices: ImportOptions) -> "ImportReport":
        actor = Actor(await db.read(select_account, account), "admin", IMPORT_ACTOR)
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
    echo(f"{state:<9} {tool.slug}  {tool.http_method} {tool.endpoint_url}")
    for each in tool.differences:
        change = "changed" if each.secret else f"{_value(each.old)} -> {_value(each.new)}"
        echo(f"{'':<9} {each.field}: {change}")
    for each in tool.kept:
        values = "" if each.secret else f" {_value(each.old)}, not {_value(each.new)}"
        echo(f"{'':<9} {each.field}: kept{values}", "yellow")
    for warning in tool.warnings:
        echo(f"{'':<9} {warning}", "dim")


def _value(value: object) -> str:
    return "(none)" if value is None else compact_json(value)


def _show(report: "ImportReport", dry_run: bool) -> None:
    for tool in report.tools:
        _show_tool(tool)
    for skipped in report.skipped:
        echo(f"{'skipped':<9} {skipped.name}: {skipped.reason}", "yellow")
    if waiting := sum(tool.needs_credentials for tool in report.tools):
        echo(f"Switched off for want of credentials: {waiting}. Give them with --credentials-env.")
    if partial := sum(bool(tool.kept) for tool in report.tools):
        echo("To take the file's values in place of those that were kept, add --overwrite NAME.")
    outcome = "Nothing was changed. Ready to import" if dry_run else "Imported"
    kept = f" Not whole, since stored values were kept: {partial}." if partial else ""
    echo(f"{outcome}: {len(report.tools) - partial}. Skipped: {len(report.skipped)}.{kept}", "bold")
