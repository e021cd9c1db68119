"""Exports and applies the `tools` section."""

from functools import partial, reduce
from operator import getitem
from typing import Any

from deskhand.actions.approvals import count_pending, lapse_warning
from deskhand.base.errors import Conflict
from deskhand.base.fields import validated
from deskhand.portability.configuration.reading import Entry
from deskhand.portability.configuration.sections.seam import (
    Section,
    Thing,
    Writing,
    secrets_of,
    without_defaults,
)
from deskhand.portability.configuration.variables import with_texts
from deskhand.tools import manage, url_keys
from deskhand.tools.changes import changes_request
from deskhand.tools.definition import ToolDefinition, as_written
from deskhand.tools.slugs import slug_for
from deskhand.tools.store import get_tool, list_tools
from deskhand.tools.stored import StoredTool

# They say where a credential goes, and are none themselves.
_NOT_SECRET = {("auth_config", key) for key in ("name", "location", "token_url", "scope")}


class Tools(Section[StoredTool]):
    key = "tools"
    noun = "tool"

    def records(self) -> list[StoredTool]:
        return self.all_pages(list_tools)

    def resource(self, record: StoredTool) -> Thing[StoredTool]:
        first = ("slug", "title", "description", "http_method", "endpoint_url")
        values = without_defaults(record.definition, *first)
        secrets = secrets_of(ToolDefinition, values) - _NOT_SECRET
        if url_keys.take_out(record.definition.auth_config.get("token_url", ""), {})[1]:
            secrets.add(("auth_config", "token_url"))
        return Thing(record, record.slug, values, secrets)

    def identity(self, entry: Entry) -> tuple[str, str]:
        if isinstance(slug := entry.values.get("slug"), str) and slug.strip():
            return "", slug
        return "", slug_for(validated(ToolDefinition, entry.values).title)

    def write(self, context: Writing, entry: Entry, old: Thing[StoredTool] | None) -> StoredTool:
        kept: Any = old and old.values
        values = with_texts(
            entry.values,
            lambda path, text: reduce(getitem, path, kept) if path in entry.unset else text,
        )
        # A file states what is to be sent, so nothing in it is corrected.
        new = manage.ready_tool(as_written(values | {"slug": self.identity(entry)[1]}))
        app, place = context.app, (self.conn, self.vault, self.account_id)
        before = old.record if old else None
        context.checks.append(partial(manage.check_addresses, app.egress, new, before))
        if before is None:
            return manage.insert_tool(*place, new, app.settings.max_tools, context.by)
        if changes_request(before, new):
            self._warn_of_lapses(context, before)
        if not manage.replace_tool(*place, before, new, context.by):
            raise Conflict("Someone has just changed this tool. Apply the file again.")
        return get_tool(*place, before.id)

    def remove(self, context: Writing, record: StoredTool) -> None:
        self._warn_of_lapses(context, record)
        manage.remove_tool(self.conn, self.account_id, record.id, context.by)

    def _warn_of_lapses(self, context: Writing, tool: StoredTool) -> None:
        if count := count_pending(self.conn, self.account_id).get(tool.id):
            context.warnings.append(lapse_warning(count))
