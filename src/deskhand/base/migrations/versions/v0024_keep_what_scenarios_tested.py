"""Keep what scenarios name and what their runs tested, and keep runs when a scenario goes."""

import re

import sqlalchemy as sa
from alembic import op

from deskhand.base.schema import BigInt

revision = "0024"
down_revision = "0023"

_BACKFILLS = (
    """UPDATE scenario_results
        SET name = (SELECT name FROM scenarios WHERE scenarios.id = scenario_id)""",
    """UPDATE scenario_runs SET stopped = TRUE WHERE finished_at IS NOT NULL AND id IN (
        SELECT run_id FROM scenario_results WHERE passed IS NULL)""",
    """UPDATE scenarios SET tested = '{"scenario": 1}'""",
    # One that was edited after its last run is a revision ahead of its result.
    """UPDATE scenarios SET revision = 2 WHERE updated_at > (
        SELECT max(created_at) FROM scenario_runs JOIN scenario_results ON run_id = scenario_runs.id
        WHERE scenario_id = scenarios.id AND scenario_results.passed IS NOT NULL)""",
)


def upgrade() -> None:
    op.add_column("scenarios", sa.Column("refs", sa.JSON(), server_default="{}", nullable=False))
    op.add_column(
        "scenarios", sa.Column("revision", sa.Integer(), server_default="1", nullable=False)
    )
    op.add_column("scenarios", sa.Column("tested", sa.JSON(), server_default="{}", nullable=False))
    op.add_column(
        "scenario_runs",
        sa.Column("stopped", sa.Boolean(), server_default=sa.false(), nullable=False),
    )
    key = op.f("fk_scenario_results_scenario_id")
    with op.batch_alter_table("scenario_results", table_kwargs={"sqlite_autoincrement": True}) as t:
        t.add_column(sa.Column("name", sa.Text(), server_default="", nullable=False))
        t.alter_column("scenario_id", existing_type=BigInt, nullable=True)
        t.drop_constraint(key, type_="foreignkey")
        t.create_foreign_key(key, "scenarios", ["scenario_id"], ["id"], ondelete="SET NULL")
    for statement in _BACKFILLS:
        op.execute(statement)
    _note_ids()


def _note_ids() -> None:
    """Note the id of each tool whose slug is a word of the scenario, and of every assistant."""
    conn = op.get_bind()
    scenarios = sa.table("scenarios", sa.column("id"), sa.column("refs", sa.JSON))
    tools = conn.execute(sa.text("SELECT account_id, id, slug FROM tools")).all()
    living = "SELECT account_id, id, definition FROM assistants WHERE deleted_at IS NULL"
    # The oldest comes last, since it is the one that a shared name means.
    assistants = conn.execute(
        sa.text(f"{living} ORDER BY id DESC").columns(definition=sa.JSON)
    ).all()
    for id, account, source in conn.execute(
        sa.text("SELECT id, account_id, source FROM scenarios")
    ).all():
        words = set(re.findall(r"[\w-]+", source))
        refs = {
            "tools": {
                row.slug: {"id": row.id}
                for row in tools
                if row.account_id == account and row.slug in words
            },
            "assistants": {
                row.definition["name"].casefold(): {"id": row.id}
                for row in assistants
                if row.account_id == account
            },
        }
        conn.execute(scenarios.update().where(scenarios.c.id == id).values(refs=refs))
