"""`deskhand export`."""

import json
import sys
from contextlib import closing
from pathlib import Path
from typing import Annotated

import typer

from deskhand.base.errors import Invalid
from deskhand.cli.options import (
    AccountOption,
)
from deskhand.cli.output import remark
from deskhand.cli.running import run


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
    # Slow to import.
    from deskhand.base.installation import open_installation
    from deskhand.base.settings import load_settings
    from deskhand.cli.choosing import choose_account
    from deskhand.portability import configuration
    from deskhand.portability.configuration.schema import json_schema

    file = None if file == Path("-") else file
    if schema:
        _write(file, json.dumps(json_schema(), indent=2, ensure_ascii=False) + "\n", {})
        return

    # The data alone is opened, so that no model or provider key has to be there.
    db, vault = open_installation(load_settings())

    async def exported() -> configuration.Export:
        account_id = await db.read(choose_account, account)
        folder = f"{file.stem}-files" if file else None
        return await db.read(configuration.export, vault, account_id, folder)

    with closing(db):
        made = run(exported())
    _write(file, made.text, made.files)
    if file:
        remark(f"Wrote {file}" + (f", and uploads in {file.stem}-files." if made.files else "."))
    for warning in made.warnings:
        remark(warning)
    if made.variables:
        remark("Secrets are left out. To apply this elsewhere, set:")
        remark("\n".join(f"  {name}" for name in made.variables))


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
