"""The tool by which the model passes on that a customer takes a waiting request back."""

from dataclasses import dataclass

import sqlalchemy as sa

from deskhand.actions import approvals
from deskhand.actions.approvals import Approval
from deskhand.actions.decisions import withdraw
from deskhand.assistants.builtin.spec import text_tool
from deskhand.base.db import Database
from deskhand.base.jsontext import JsonObject, compact_json
from deskhand.conversations.conversation import Conversation
from deskhand.tools.interface import CallContext, Policy, Result
from deskhand.tools.slugs import WITHDRAW


@dataclass(frozen=True)
class WithdrawRequest:
    db: Database

    policy = Policy()
    spec = text_tool(
        WITHDRAW,
        "Withdraw a request",
        "Withdraws a request that still waits for approval, and tells the customer so. Use it "
        "as soon as they no longer want it. It cannot undo what was already carried out.",
        which='"all", or the name of one request. "list" gives the names if several wait.',
    )

    async def run(self, arguments: JsonObject, context: CallContext) -> Result:
        assert context.conversation
        pending = await self.db.read(approvals.list_pending_for_person, context.conversation)
        if not pending:
            return Result("failed", "No request waits, so nothing was withdrawn.")
        which = arguments["which"].strip().lower()
        takes_all = which == "all" or (
            len(pending) == 1 and not which.startswith(("list", "request-"))
        )
        chosen = [each for each in pending if takes_all or which == f"request-{each.id}"]
        if not chosen:
            listed = compact_json(
                {f"request-{each.id}": _describe_request(each) for each in pending}
            )
            return Result("invalid", f"Nothing was withdrawn. Name one of these: {listed}")

        def effect(conn: sa.Connection, conversation: Conversation, _: int) -> None:
            withdraw(conn, conversation, chosen)

        return Result("ok", "The server withdraws it, and tells the customer.", effect=effect)


def _describe_request(approval: Approval) -> str:
    return f"{approval.title}\n{approval.details}"
