"""Makes the scenario that keeps an answered gap closed.

It is made from the answer's document alone, so it has no words that a person has not saved.
"""

from uuid import UUID

import sqlalchemy as sa

from deskhand.accounts.store import lock_account
from deskhand.analytics.gaps.drafts import answer_document, read_answer
from deskhand.analytics.gaps.store import Gap, get_gap
from deskhand.base.errors import Conflict
from deskhand.conversations.store import find_in_account
from deskhand.language.dialogue_acts import read_reply
from deskhand.scenarios.definition import Expectation, Scenario, ScenarioStep
from deskhand.scenarios.references import load_directory
from deskhand.scenarios.store import add_scenario, as_yaml
from deskhand.scenarios.tables import scenarios


def find_gap_scenario(conn: sa.Connection, account_id: int, question: str) -> int | None:
    """Return the id of the scenario that is named after a question."""
    named = sa.select(sa.func.min(scenarios.c.id)).filter_by(account_id=account_id, name=question)
    id: int | None = conn.scalar(named)
    return id


def add_gap_scenario(conn: sa.Connection, account_id: int, gap_id: int) -> int:
    """Store the scenario of an answered gap, unless it has one, and return its id."""
    lock_account(conn, account_id)
    gap = get_gap(conn, account_id, gap_id)
    if not (document := answer_document(conn, gap)):
        raise Conflict("This gap has no answer in the knowledge. Write the answer first.")
    if existing := find_gap_scenario(conn, account_id, document.title):
        return existing
    saved = read_answer(conn, document)
    # The right answer may itself be that nothing is known.
    answers = None if read_reply(saved.text).admission else True
    expect = Expectation(finds=[saved.question], answers=answers)
    scenario = Scenario(
        name=saved.question,
        tags=["gap"],
        assistant=_assistant_name(conn, account_id, gap, saved.assistant_ids),
        conversation=[ScenarioStep(customer=saved.question, expect=expect)],
    )
    return add_scenario(conn, account_id, scenario, as_yaml(scenario))


def _assistant_name(
    conn: sa.Connection, account_id: int, gap: Gap, readers: list[int] | None
) -> str:
    """Name the assistant that was last asked, or else another that may use the answer."""
    last_asked = find_in_account(conn, account_id, UUID(gap.conversation_ids[0])).assistant_id
    everyone = load_directory(conn, account_id).assistants
    able = [each for each in everyone if readers is None or each.id in readers]
    if not able:
        raise Conflict("No assistant may use this answer. Choose one on its document's page.")
    return next((each for each in able if each.id == last_asked), able[0]).name
