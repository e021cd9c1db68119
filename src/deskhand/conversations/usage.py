"""Records and sums the tokens that the model read and wrote."""

from collections.abc import Sequence
from dataclasses import dataclass

import sqlalchemy as sa

from deskhand.base.statements import Statement
from deskhand.conversations.conversation import CUSTOMER_ORIGINS, Conversation
from deskhand.conversations.tables import usage

_INSERT = Statement(usage.insert().inline())


@dataclass(frozen=True)
class TokenUse:
    input_tokens: int = 0
    output_tokens: int = 0
    cached_tokens: int = 0


def record_usage(
    conn: sa.Connection, conversation: Conversation, model: str, **counts: int
) -> None:
    owners = {
        "account_id": conversation.account_id,
        "assistant_id": conversation.assistant_id,
        "conversation_id": conversation.id,
    }
    trying_out = conversation.origin not in CUSTOMER_ORIGINS
    _INSERT.run(conn, **owners, model=model, trying_out=trying_out, **counts)


def usage_totals(conn: sa.Connection, conversation_ids: Sequence[int]) -> dict[int, TokenUse]:
    counts = (usage.c.input_tokens, usage.c.output_tokens, usage.c.cached_tokens)
    query = (
        sa.select(usage.c.conversation_id, *(sa.func.sum(count) for count in counts))
        .where(usage.c.conversation_id.in_(conversation_ids))
        .group_by(usage.c.conversation_id)
    )
    totals = {id: TokenUse(*sums) for id, *sums in conn.execute(query)}
    return dict.fromkeys(conversation_ids, TokenUse()) | totals
