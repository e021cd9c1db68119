"""Builds the question before a save that weakens a tool, breaks another or ends requests."""

import asyncio
from collections.abc import Iterator, Mapping
from dataclasses import replace

from starlette.datastructures import QueryParams

from deskhand.actions.approvals import count_pending
from deskhand.base.errors import Invalid
from deskhand.base.jsontext import JsonObject
from deskhand.console.history.formatter import FieldFormatter
from deskhand.console.shell.context import RequestContext
from deskhand.console.shell.translation import N_
from deskhand.console.tools.form import EXPRESSION_FIELDS
from deskhand.console.tools.parameter_table import ParameterTable, read_table, row_keys
from deskhand.tools import manage, store
from deskhand.tools.changes import changes_request, loosened_fields
from deskhand.tools.compiled import ReadyTool, StoredTool
from deskhand.tools.definition import ToolDefinition, apply_changes
from deskhand.tools.rules.references import check_lookups
from deskhand.versions.store import current_etag


async def question_before_save(
    ctx: RequestContext, old: StoredTool, changes: JsonObject
) -> str | None:
    app, form, id = ctx.app, await ctx.form(), old.id
    if "confirmed" in form:
        return None
    # Another's newer setting must not be put to this user as their own change.
    (await ctx.precondition()).check(await app.db.read(current_etag, "tool", id))
    new = await asyncio.to_thread(manage.prepare_tool, apply_changes(old.definition, changes))
    await app.db.read(manage.check_references, app.vault, ctx.account_id, new, old)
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
        lines = formatter.changes(loosened, *_without_kept_rules(before, after))
        if "http_method" in loosened:
            lines.append(ctx._("It is still marked as changing nothing."))
        # Whether a changed expression is looser or stricter, only the admin can tell.
        is_unclear = EXPRESSION_FIELDS.issuperset(loosened)
        heading = N_("This save changes what Deskhand enforces:")
        heading = heading if is_unclear else N_("This save takes away protection:")
        warnings.append("\n".join([ctx._(heading), *lines]))
    if form.get("parameter_view") == "schema":
        warnings += _guessed_renames(ctx, form, keys, after)
    warnings += await _broken_lookups(ctx, old, new)

    waiting = (await app.db.read(count_pending, ctx.account_id)).get(id)
    if waiting and changes_request(old, new):
        warnings.append(formatter.expiry_warning(waiting))
    return "\n\n".join([*warnings, ctx._("Save anyway?")]) if warnings else None


async def question_before_switch(ctx: RequestContext, id: int) -> str | None:
    """Return the question before a tool is switched off, if other tools look it up."""
    if "confirmed" in await ctx.form():
        return None
    old = await ctx.db.read(store.get_tool, ctx.app.vault, ctx.account_id, id)
    new = replace(old, definition=old.definition.model_copy(update={"enabled": False}))
    warnings = await _broken_lookups(ctx, old, new)
    return "\n\n".join([*warnings, ctx._("Switch it off anyway?")]) if warnings else None


async def _broken_lookups(ctx: RequestContext, old: StoredTool, new: ReadyTool) -> list[str]:
    """Return a warning of the tools whose lookups work now, and would not after the change."""
    enabled = await ctx.db.read(store.enabled_tools, ctx.app.vault, ctx.account_id)
    before = {each.slug: each for each in enabled}
    after: dict[str, ReadyTool] = {each.slug: each for each in enabled if each.id != old.id}
    after |= {new.slug: new} if new.definition.enabled else {}
    titles = [
        each.definition.title
        for each in enabled
        if each.id != old.id and _can_look_up(each, before) and not _can_look_up(each, after)
    ]
    text = N_("These tools look this one up, and all their calls would be refused: {names}.")
    return [ctx._(text, names=", ".join(titles))] if titles else []


def _can_look_up(tool: ReadyTool, tools: Mapping[str, ReadyTool]) -> bool:
    try:
        check_lookups(tool, tools)
    except Invalid:
        return False
    return True


def _without_kept_rules(old: ToolDefinition, new: ToolDefinition) -> tuple[JsonObject, JsonObject]:
    """Return the fields of both, without the rules that they share, so that a change stands out."""
    before, after = old.as_shown(), new.as_shown()
    kept = [rule for rule in before["rules"] if rule in after["rules"]]
    for side in (before, after):
        side["rules"] = [rule for rule in side["rules"] if rule not in kept]
    return before, after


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
