"""Builds the question before a save that weakens a tool's protection, or ends waiting requests."""

import asyncio
from collections.abc import Iterator

from starlette.datastructures import QueryParams

from deskhand.actions.approvals import count_pending
from deskhand.base.jsontext import JsonObject
from deskhand.console.history.formatter import FieldFormatter
from deskhand.console.shell.context import RequestContext
from deskhand.console.shell.translation import N_
from deskhand.console.tools.parameter_table import ParameterTable, read_table, row_keys
from deskhand.tools import manage, store
from deskhand.tools.changes import changes_request, loosened_fields
from deskhand.tools.definition import ToolDefinition, apply_changes
from deskhand.versions.store import current_etag


async def question_before_save(ctx: RequestContext, id: int, changes: JsonObject) -> str | None:
    app, form = ctx.app, await ctx.form()
    if "confirmed" in form:
        return None
    old = await app.db.read(store.get_tool, app.vault, ctx.account_id, id)
    # Another's newer setting must not be put to this user as their own change.
    (await ctx.precondition()).check(await app.db.read(current_etag, "tool", id))
    new = await asyncio.to_thread(manage.prepare_tool, apply_changes(old.definition, changes))
    formatter, warnings = FieldFormatter(ctx, "tool"), []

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
        lines = formatter.changes(loosened, before.as_shown(), after.as_shown())
        if "http_method" in loosened:
            lines.append(ctx._("It is still marked as changing nothing."))
        warnings.append("\n".join([ctx._("This save takes away protection:"), *lines]))
    if form.get("parameter_view") == "schema":
        warnings += _guessed_renames(ctx, form, keys, after)

    waiting = (await app.db.read(count_pending, ctx.account_id)).get(id)
    if waiting and changes_request(old, new):
        warnings.append(formatter.expiry_warning(waiting))
    return "\n\n".join([*warnings, ctx._("Save anyway?")]) if warnings else None


def _new_names(tool: ToolDefinition, keys: dict[str, str]) -> dict[str, str]:
    """Return what the form calls each saved parameter that it still has, by its saved name."""
    now = {key: name for name, key in keys.items()}
    saved_keys = ParameterTable.of(tool.param_schema, tool.parameters).saved_keys
    kept = {name: name for name in now.values() if name in saved_keys}
    return kept | {name: now[key] for name, key in saved_keys.items() if key in now}


def _renamed(tool: ToolDefinition, names: dict[str, str]) -> ToolDefinition:
    bound = {names.get(name, name): source for name, source in tool.bound.items()}
    grounded = [names.get(name, name) for name in tool.grounded]
    return tool.model_copy(update={"bound": bound, "grounded": grounded})


def _guessed_renames(
    ctx: RequestContext, form: QueryParams, keys: dict[str, str], tool: ToolDefinition
) -> Iterator[str]:
    """Yield a warning for each guessed rename: in JSON Schema it looks like a replacement."""
    for name, key in keys.items():
        was = form.get(f"{key}.name", name)
        if was != name and name in (*tool.bound, *tool.grounded, *tool.placement):
            text = N_("{old} counts as renamed to {new}, which gets its settings.")
            yield ctx._(text, old=was, new=name)
