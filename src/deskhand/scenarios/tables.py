import sqlalchemy as sa

from deskhand.base.schema import Moment, moment, reference, table

scenarios = table(
    "scenarios",
    reference("account_id", "accounts"),
    sa.Column("name", sa.Text, nullable=False),
    sa.Column("source", sa.Text, nullable=False),  # the YAML as it was typed
    sa.Column("passed", sa.Boolean),  # when it last ran
    moment("updated_at"),
    sa.Index(None, "account_id"),
)

scenario_runs = table(
    "scenario_runs",
    reference("account_id", "accounts"),
    moment("created_at"),
    sa.Column("finished_at", Moment),
    sa.Index(None, "account_id"),
)

scenario_results = table(
    "scenario_results",
    reference("run_id", "scenario_runs"),
    reference("scenario_id", "scenarios"),
    sa.Column("passed", sa.Boolean),  # none until it has run
    sa.Column("passed_before", sa.Boolean),
    sa.Column("report", sa.JSON(none_as_null=True)),
    sa.Index(None, "run_id"),
    sa.Index(None, "scenario_id"),
)
