"""Add stored scenarios and their runs."""

import sqlalchemy as sa
from alembic import op

from deskhand.base.schema import BigInt

revision = "0014"
down_revision = "0013"


def _create(table: str, owners: dict[str, str], *columns: sa.schema.SchemaItem) -> None:
    op.create_table(
        table,
        sa.Column("id", BigInt, nullable=False),
        *(sa.Column(name, BigInt, nullable=False) for name in owners),
        *columns,
        *(
            sa.ForeignKeyConstraint(
                [name], [f"{target}.id"], name=op.f(f"fk_{table}_{name}"), ondelete="CASCADE"
            )
            for name, target in owners.items()
        ),
        sa.PrimaryKeyConstraint("id", name=op.f(f"pk_{table}")),
        sqlite_autoincrement=True,
    )
    for name in owners:
        op.create_index(op.f(f"ix_{table}_{name}"), table, [name])


def upgrade() -> None:
    _create(
        "scenarios",
        {"account_id": "accounts"},
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("source", sa.Text(), nullable=False),
        sa.Column("passed", sa.Boolean(), nullable=True),
        sa.Column("updated_at", sa.DateTime(), nullable=False),
    )
    _create(
        "scenario_runs",
        {"account_id": "accounts"},
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.Column("finished_at", sa.DateTime(), nullable=True),
    )
    _create(
        "scenario_results",
        {"run_id": "scenario_runs", "scenario_id": "scenarios"},
        sa.Column("passed", sa.Boolean(), nullable=True),
        sa.Column("passed_before", sa.Boolean(), nullable=True),
        sa.Column("report", sa.JSON(), nullable=True),
    )
