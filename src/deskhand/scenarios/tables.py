"""The tables of stored scenarios, their runs and the results."""

import sqlalchemy as sa

from deskhand.base.schema import Moment, moment, reference, table

scenarios = table(
    "scenarios",
    reference("account_id", "accounts"),
    sa.Column("name", sa.Text, nullable=False),
    sa.Column("source", sa.Text, nullable=False),  # the YAML as it was typed
    sa.Column("refs", sa.JSON, nullable=False, server_default="{}"),  # the id behind each name
    sa.Column("revision", sa.Integer, nullable=False, server_default="1"),
    sa.Column("passed", sa.Boolean),  # when it last ran
    sa.Column("tested", sa.JSON, nullable=False, server_default="{}"),  # the versions of that run
    moment("updated_at"),
    sa.Index(None, "account_id"),
)

scenario_runs = table(
    "scenario_runs",
    reference("account_id", "accounts"),
    moment("created_at"),
    sa.Column("finished_at", Moment),
    sa.Column("stopped", sa.Boolean, nullable=False, server_default=sa.false()),
    sa.Index(None, "account_id"),
)

scenario_results = table(
    "scenario_results",
    reference("run_id", "scenario_runs"),
    reference("scenario_id", "scenarios", nullable=True, on_delete="SET NULL"),
    sa.Column("name", sa.Text, nullable=False, server_default=""),  # the scenario's, at that time
    sa.Column("passed", sa.Boolean),  # none until it has run
    sa.Column("passed_before", sa.Boolean),
    sa.Column("report", sa.JSON(none_as_null=True)),
    sa.Index(None, "run_id"),
    sa.Index(None, "scenario_id"),
)
