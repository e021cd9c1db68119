"""`deskhand serve`."""

from typing import Annotated

import typer

from deskhand.base.errors import Invalid
from deskhand.cli.event_loop import forever, run
from deskhand.cli.options import DEFAULT_HOST, DEFAULT_PORT
from deskhand.cli.terminal import echo, echo_note


def serve(
    host: Annotated[str, typer.Option(help="Use 0.0.0.0 to serve other machines.")] = DEFAULT_HOST,
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes a free one.")] = DEFAULT_PORT,
) -> None:
    """Bring the database up to date, then serve until stopped."""
    if not host.strip():
        # The system would read an empty host as every interface.
        raise Invalid("Give an address, such as 127.0.0.1 or 0.0.0.0.", field="--host")
    run(_serve(host, port), until_stopped=True)


async def _serve(host: str, port: int) -> None:
    from deskhand.accounts.signup import issue_setup_link
    from deskhand.app.server import run_server
    from deskhand.app.wiring import open_services
    from deskhand.base.logs import configure_logging, logger, writes_json
    from deskhand.base.settings import load_settings
    from deskhand.cli.model_progress import log_preparation, warn_if_embedded

    settings = load_settings()
    configure_logging(settings.log_level, settings.log_format)
    async with open_services(settings) as app, run_server(app, host, port) as url:
        echo(f"Deskhand is serving at {url} (API docs: {url}/docs). Ctrl-C stops it.")
        if path := await app.db.write(issue_setup_link):
            echo("There is no account yet. Create it with this link, which works once, for a day:")
            echo(app.public_url.replace("//0.0.0.0:", f"//{DEFAULT_HOST}:") + path, "bold")
        if model := app.models.local:
            if writes_json(settings.log_format):  # stderr is the log, and stays all JSON
                logger.warning(
                    "A local model loads at the first message. The embedded one is for trying "
                    "Deskhand out. For real customers, set DESKHAND_MODEL.",
                    model=model.name,
                )
            else:
                warn_if_embedded(model)
                echo_note(
                    "The model loads at the first message. If need be, it is downloaded then."
                )
            await log_preparation(model)
        await forever()
