"""`deskhand demo`."""

import asyncio
from contextlib import suppress
from typing import Annotated

import typer

from deskhand.base.errors import UpstreamError
from deskhand.cli import terminal
from deskhand.cli.event_loop import forever, run
from deskhand.cli.options import DEFAULT_HOST, DEFAULT_PORT, AskOption
from deskhand.cli.terminal import echo, echo_error, echo_note

_HEAD_START_SECONDS = 0.1
_WITH_SAMPLE_WEEK = "The console has a week of invented conversations. See Overview and Gaps."
_WITHOUT_SAMPLE_WEEK = (
    "To see Overview and Gaps filled with an invented week, start the demo with --sample-week\n"
    "(make demo ARGS=--sample-week)."
)


def demo(
    port: Annotated[
        int | None,
        typer.Option(min=0, max=65535, help=f"Default: {DEFAULT_PORT}, or else a free one."),
    ] = None,
    questions: AskOption = None,
    sample_week: Annotated[
        bool,
        typer.Option("--sample-week", help="Begin with a week of invented conversations."),
    ] = False,
) -> None:
    """Chat with a sample business that has its own backend. No key is needed.

    Its data is temporary, and is kept apart from a real installation's.
    """
    if not run(_demo(port, questions or [], sample_week), until_stopped=not questions):
        raise typer.Exit(1)


async def _demo(port: int | None, questions: list[str], sample_week: bool) -> bool:
    from deskhand.cli.model_progress import prepare_embedder
    from deskhand.cli.terminal_chat import TerminalChat, configure_quiet_log, validate_questions
    from deskhand.demo import business
    from deskhand.demo.launcher import run_demo, wait_for_documents

    messages = validate_questions(questions)
    ports = [DEFAULT_PORT, 0] if port is None else [port]
    if sample_week:
        echo_note("Adding the sample week.")
    async with run_demo(DEFAULT_HOST, ports, sample_week) as running:
        configure_quiet_log(running.app.settings)
        if not messages:
            echo(business.INTRODUCTION, "bold")
            echo(
                f"  Console      {running.console_url}\n  Sample shop  {running.shop_url}\n"
                f"  API docs     {running.url}/docs\n  Admin token  {running.token}\n"
            )
            echo_note(_WITH_SAMPLE_WEEK if sample_week else _WITHOUT_SAMPLE_WEEK)
            if model := running.app.models.local:
                echo_note(
                    "The console and the shop work now. Answers follow once the model is ready."
                )
                # Start loading, so that the widget can say so. The timeout does not stop it.
                with suppress(TimeoutError, UpstreamError):
                    await asyncio.wait_for(model.prepare(), _HEAD_START_SECONDS)
        if await prepare_embedder(running.app.knowledge.index.embedder):
            for document in await wait_for_documents(running.app.db):
                echo_error(f'"{document.title}" is not in the knowledge base. {document.error}')
        dialogue = await TerminalChat.begin(running.app, running.assistant)
        if messages:
            await dialogue.ask(messages)
            return dialogue.all_answered
        echo("\n  ".join(["\nThings to ask, here or in the shop:", *business.SUGGESTIONS]))
        echo_note("Ctrl-C ends the demo and removes its data.")
        await dialogue.converse()
        # Without a person at the keyboard, the server is what the demo was started for.
        if not (terminal.is_terminal() and dialogue.begun):
            echo_note(f"The input has ended. Serving at {running.url} until interrupted.")
            await forever()
        return True
