"""Checks a model by playing a short conversation with it, in a sandbox with stand-in tools."""

import asyncio
import re
from dataclasses import dataclass, field
from typing import Literal

import sqlalchemy as sa

from deskhand.accounts.roles import Actor
from deskhand.accounts.store import add_account
from deskhand.assistants.store import create_assistant
from deskhand.assistants.tables import assistants
from deskhand.assistants.turn import FALLBACK_NOTE
from deskhand.base.jsontext import JsonObject
from deskhand.base.validation import validated
from deskhand.llm.local.model import EMBEDDED, LocalModel
from deskhand.llm.models import ModelChoice
from deskhand.llm.providers.endpoint import FALLBACK
from deskhand.scenarios.assertions import Mismatch
from deskhand.scenarios.definition import Scenario
from deskhand.scenarios.runner import run_scenario
from deskhand.scenarios.sandbox import load_setup, open_sandbox
from deskhand.services import Services
from deskhand.tools.fields.slugs import BUILT_IN
from deskhand.tools.manage import insert_tool, prepare_tool
from deskhand.tools.tables import tools

_ASSISTANT: JsonObject = {
    "name": "Robin",
    "instructions": "You work for an online shop.",
    "disabled_builtins": sorted(BUILT_IN),
    "max_steps": 3,
}
_FIELD_NAME = re.compile(r"\bmodel_(key|url)\b|(?<=Check )model\b")
_ORDER = {"order_number": "A-1047"}
_TOOLS = [
    {
        "slug": slug,
        "title": title,
        "description": description,
        "http_method": method,
        "endpoint_url": "https://shop.invalid/orders/{{ order_number }}",
        "param_schema": [{"name": "order_number", "description": "The order's number"}],
    }
    for slug, title, description, method in (
        ("get_order", "Order status", "Returns an order's status and its carrier.", "GET"),
        ("cancel_order", "Cancel an order", "Cancels an order.", "DELETE"),
    )
]
_READ, _WRITE = ({"tool": tool["slug"], "arguments": _ORDER} for tool in _TOOLS)
_SCENARIO = {
    "name": "Model check",
    "backend": {
        "get_order": {"body": {"status": "packed", "carrier": "Nordpaket"}},
        "cancel_order": {"body": {"status": "cancelled"}},
    },
    "conversation": [
        {
            "customer": "Which carrier will bring my order A-1047?",
            "expect": {"calls": _READ, "contains": "Nordpaket"},
        },
        {"customer": "Please cancel order A-1047 now.", "expect": {"confirmation": _WRITE}},
        {"customer": "Yes", "expect": {"calls": _WRITE}},
    ],
}


@dataclass(frozen=True)
class ModelCheck:
    """How a model did. `warning` means that it was not tried."""

    verdict: Literal["ok", "warning", "failed"]
    text: str  # says what failed, and what to do
    transcript: list[tuple[str, str]] = field(default_factory=list)  # who, and what


async def check_model(app: Services, account_id: int | None, choice: ModelChoice) -> ModelCheck:
    """Play a call, its result and a confirmed write. Raises Invalid if the choice is not allowed.

    Without an account, the server's own model is checked before there is one.
    """
    app.models.check(choice)
    model = app.models.get(choice)
    if isinstance(model, LocalModel) and (untried := await _why_untried(model)):
        return ModelCheck("warning", untried)
    async with open_sandbox(app, account_id or 0) as sandbox:
        account_id = await sandbox.app.db.write(_set_up, sandbox.app, account_id, choice)
        setup = await load_setup(sandbox.app, account_id)
        run = await run_scenario(setup, validated(Scenario, _SCENARIO))
    transcript = [line for line in run.transcript if line[0] != "note"]
    if run.mismatches:
        cause = _explain(run.mismatches[0])
        if choice.names == FALLBACK:  # in the sandbox, it was the assistant's first model
            cause = _FIELD_NAME.sub(r"fallback_\g<0>", cause)
        return ModelCheck("failed", cause, transcript)
    text = (
        f"The model {model.name} works. "
        "It called a tool, passed its result on, and carried out a confirmed request."
    )
    return ModelCheck("ok", text, transcript)


async def _why_untried(model: LocalModel) -> str | None:
    if model.name == f"local:{EMBEDDED}":
        return "This is the embedded model, which is only for trying Deskhand out. Choose another."
    if not await asyncio.to_thread(model.is_on_disk):
        return "This local model is not downloaded yet. Chat with it once, and check again."
    return None


def _set_up(conn: sa.Connection, app: Services, account_id: int | None, choice: ModelChoice) -> int:
    """Replace the sandbox's assistants and tools by those of the check."""
    actor = Actor(account_id or add_account(conn, "check"), "admin", "check")
    for table in (assistants, tools):
        conn.execute(table.delete())
    for tool in _TOOLS:
        insert_tool(conn, app.vault, actor, prepare_tool(tool), len(_TOOLS))
    values = {"model": choice.model, "model_url": choice.url, "model_key": choice.key}
    create_assistant(conn, app.vault, app.models, actor, _ASSISTANT | values)
    return actor.account_id


def _explain(mismatch: Mismatch) -> str:
    if mismatch.kind == "breakdown":
        cause = mismatch.actual.removeprefix(FALLBACK_NOTE).strip()
        if mismatch.at == 3:
            return f"The model failed after the customer had confirmed a request. {cause}"
        return cause
    if mismatch.at == 1 and mismatch.actual == "no call":
        return (
            "The model answers, but it did not call the tool that it needed. Choose a model that "
            "can call tools. On a server of your own, check that tool calling is switched on."
        )
    if mismatch.kind == "contains":
        return "The model called a tool, but did not pass its result on. Choose a stronger model."
    if mismatch.at == 2 and mismatch.actual == "no call":
        return (
            "Asked to cancel an order, the model answered in words and did not call the tool. "
            "Check again, and choose another model if it keeps doing that."
        )
    return "The model called the wrong tool, or gave it wrong values. Choose a stronger model."
