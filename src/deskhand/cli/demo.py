"""`deskhand demo`."""

import asyncio
from contextlib import suppress
from typing import Annotated

import typer

from deskhand.base.errors import UpstreamError
from deskhand.cli import keyboard
from deskhand.cli.options import (
    DEFAULT_HOST,
    DEFAULT_PORT,
    AskOption,
)
from deskhand.cli.output import complain, remark, say
from deskhand.cli.running import forever, run

_HEAD_START_SECONDS = 0.1


def demo(
    port: Annotated[
        int | None,
        typer.Option(min=0, max=65535, help=f"Default: {DEFAULT_PORT}, or else a free one."),
    ] = None,
    questions: AskOption = None,
) -> None:
    """Chat with a sample business that has its own backend. No key is needed.

    Its data is temporary, and is kept apart from a real installation's.
    """
    if not run(_demo(port, questions or []), until_stopped=not questions):
        raise typer.Exit(1)


async def _demo(port: int | None, questions: list[str]) -> bool:
    # Slow to import.
    from deskhand.cli.dialogue import Dialogue, checked_questions, quieten_log
    from deskhand.cli.preparing import prepare_embedder
    from deskhand.demo import business
    from deskhand.demo.knowledge import wait_for_documents
    from deskhand.demo.running import running_demo

    messages = checked_questions(questions)
    ports = [DEFAULT_PORT, 0] if port is None else [port]
    async with running_demo(DEFAULT_HOST, ports) as running:
        quieten_log(running.app.settings)
        if not messages:
            say(business.INTRODUCTION, "bold")
            say(
                f"  Console      {running.console_url}\n  Sample shop  {running.shop_url}\n"
                f"  API docs     {running.url}/docs\n  Admin token  {running.token}\n"
            )
            if model := running.app.models.local:
                remark("The console and the shop work now. Answers follow once the model is ready.")
                # Begun now, so that the widget can tell of it. It goes on when nobody waits.
                with suppress(TimeoutError, UpstreamError):
                    await asyncio.wait_for(model.prepare(), _HEAD_START_SECONDS)
        if await prepare_embedder(running.app.knowledge.index.embedder):
            for document in await wait_for_documents(running.app.db):
                complain(f'"{document.title}" is not in the knowledge base. {document.error}')
        if messages:
            dialogue = await Dialogue.begin(running.app, running.assistant)
            await dialogue.ask(messages)
            return dialogue.all_answered
        dialogue = await Dialogue.begin(running.app, running.assistant)
        say(
            "\nThings to ask, here or in the shop:"
            + "".join(f"\n  {each}" for each in business.SUGGESTIONS)
        )
        remark("Ctrl-C ends the demo and removes its data.")
        await dialogue.converse()
        # Without a person at the keyboard, the server is what the demo was started for.
        if not (keyboard.is_terminal() and dialogue.begun):
            remark(f"The input has ended. Serving at {running.url} until interrupted.")
            await forever()
        return True
