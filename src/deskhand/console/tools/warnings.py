"""What an admin is asked before a save that loosens a tool, or that ends waiting requests."""

import asyncio

from starlette.datastructures import QueryParams

from deskhand.actions.approvals import count_pending
from deskhand.base.jsontext import JsonObject
from deskhand.console.history.wording import Wording
from deskhand.console.shell.visit import Visit
from deskhand.console.tools.parameter_table import Table, read_table, row_keys
from deskhand.tools import manage, store
from deskhand.tools.changes import changes_request, loosened_fields
from deskhand.tools.definition import ToolDefinition, with_changes
from deskhand.versions.store import etag_of


async def question_before_save(visit: Visit, id: int, changes: JsonObject) -> str | None:
    app, form = visit.app, await visit.form()
    if "confirmed" in form:
        return None
    old = await app.db.read(store.get_tool, app.vault, visit.account_id, id)
    # Another's newer setting must not be put to this user as their own change.
    (await visit.unless_changed()).check(await app.db.read(etag_of, "tool", id))
    new = await asyncio.to_thread(manage.ready_tool, with_changes(old.definition, changes))
    wording, warnings = Wording(visit, "tool"), []

    before, after = _renamed(old.definition, form), new.definition
    loosened = [name for name in loosened_fields(before, after) if name != "enabled"]
    if "bound" in loosened and before.bound.keys() <= after.bound.keys():
        loosened.remove("bound")  # the server still fills each
    if loosened:
        lines = wording.changes(loosened, before.as_shown(), after.as_shown())
        warnings.append("\n".join([visit._("This save takes away protection:"), *lines]))

    waiting = (await app.db.read(count_pending, visit.account_id)).get(id)
    if waiting and changes_request(old, new):
        warnings.append(wording.lapsing(waiting))
    return "\n\n".join([*warnings, visit._("Save anyway?")]) if warnings else None


def _renamed(tool: ToolDefinition, form: QueryParams) -> ToolDefinition:
    """Return the saved tool, with its rules under the names that the form gives their rows."""
    now = {key: name for name, key in row_keys(form, read_table(form)).items()}
    first_keys = Table.of(tool.param_schema, tool.parameters).first_keys
    names = {name: now[key] for name, key in first_keys.items() if key in now}
    bound = {names.get(name, name): source for name, source in tool.bound.items()}
    grounded = [names.get(name, name) for name in tool.grounded]
    return tool.model_copy(update={"bound": bound, "grounded": grounded})
