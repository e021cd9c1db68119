"""What an admin is asked before a save that loosens a tool, or that ends waiting requests."""

import asyncio
from collections.abc import Iterator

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

    keys = row_keys(form, read_table(form))
    names = _new_names(old.definition, keys)
    before, after = _renamed(old.definition, names), new.definition
    loosened = [name for name in loosened_fields(before, after) if name != "enabled"]
    if "bound" in loosened and before.bound.keys() <= after.bound.keys():
        loosened.remove("bound")  # the server still fills each
    added = new.compiled.properties.keys() - old.compiled.properties.keys() - {*names.values()}
    if added and (old.compiled.places.keys() - names.keys()) & old.compiled.properties.keys():
        loosened.append("placement")  # perhaps a rename that could not be followed
    if loosened:
        lines = wording.changes(loosened, before.as_shown(), after.as_shown())
        if "http_method" in loosened:
            lines.append(visit._("It is still marked as changing nothing."))
        warnings.append("\n".join([visit._("This save takes away protection:"), *lines]))
    if form.get("parameter_view") == "schema":
        warnings += _guessed_renames(visit, form, keys, after)

    waiting = (await app.db.read(count_pending, visit.account_id)).get(id)
    if waiting and changes_request(old, new):
        warnings.append(wording.lapsing(waiting))
    return "\n\n".join([*warnings, visit._("Save anyway?")]) if warnings else None


def _new_names(tool: ToolDefinition, keys: dict[str, str]) -> dict[str, str]:
    """Return what the form calls each saved parameter that it still has, by its saved name."""
    now = {key: name for name, key in keys.items()}
    first_keys = Table.of(tool.param_schema, tool.parameters).first_keys
    kept = {name: name for name in now.values() if name in first_keys}
    return kept | {name: now[key] for name, key in first_keys.items() if key in now}


def _renamed(tool: ToolDefinition, names: dict[str, str]) -> ToolDefinition:
    bound = {names.get(name, name): source for name, source in tool.bound.items()}
    grounded = [names.get(name, name) for name in tool.grounded]
    return tool.model_copy(update={"bound": bound, "grounded": grounded})


def _guessed_renames(
    visit: Visit, form: QueryParams, keys: dict[str, str], tool: ToolDefinition
) -> Iterator[str]:
    """In the JSON Schema, a rename looks the same as one parameter replaced by another."""
    for name, key in keys.items():
        was = form.get(f"{key}.name", name)
        if was != name and name in (*tool.bound, *tool.grounded, *tool.placement):
            yield visit._(
                "{old} counts as renamed to {new}, which gets its settings.", old=was, new=name
            )
