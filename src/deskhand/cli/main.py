"""The `deskhand` command: its table of commands, and the handler of uncaught errors."""

import atexit
import gc
import io
import os
import sys
from importlib.metadata import version
from typing import Annotated

import typer

from deskhand.base.errors import CallerError, UpstreamError
from deskhand.cli.accounts import init, reset_password, token
from deskhand.cli.chat import chat
from deskhand.cli.demo import demo
from deskhand.cli.import_export import apply, export, import_tools
from deskhand.cli.operations import backup, doctor, restore, rotate_key
from deskhand.cli.scenarios import scenarios_command
from deskhand.cli.serve import serve
from deskhand.cli.terminal import echo_error

commands = typer.Typer(
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,  # they can show local variables, and so secrets
    context_settings={"help_option_names": ["-h", "--help"]},
)
for command in (demo, init, serve, chat, export, apply, token, reset_password):
    commands.command()(command)
for operation in (doctor, backup, restore, rotate_key):
    commands.command()(operation)
commands.command("import")(import_tools)
commands.command("test")(scenarios_command)


def _show_version(wanted: bool) -> None:
    if wanted:
        print(f"deskhand {version('deskhand')}")
        raise typer.Exit


@commands.callback()
def _deskhand(
    _version: Annotated[
        bool,
        typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version."),
    ] = False,
) -> None:
    """A self-hosted AI support assistant that calls your own API."""


def main() -> None:
    # Collecting among the imported modules, and again on exit, takes a third of a short command.
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)
    # We pass on no trace context, and importing FastAPI fails for a propagator that is missing.
    os.environ.pop("OTEL_PROPAGATORS", None)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # not every terminal can show every reply
    try:
        commands(prog_name="deskhand")
    except CallerError as error:
        echo_error(error.explanation)
    except UpstreamError as error:
        echo_error(error.message)
    except Exception as error:
        from sqlalchemy.exc import OperationalError

        if not isinstance(error, OperationalError):
            raise
        cause = str(error.orig).partition("\n")[0]
        echo_error(f"The database failed: {cause}. `deskhand doctor` may tell more.")
    sys.exit(1)  # without an error, typer has already exited
