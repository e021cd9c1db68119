"""Exports and applies the `assistants` section."""

from functools import cached_property

from deskhand.assistants import store
from deskhand.assistants.definition import AssistantDefinition
from deskhand.assistants.store import Assistant
from deskhand.base.errors import Invalid
from deskhand.base.fields import validated
from deskhand.base.jsontext import JsonObject
from deskhand.portability.configuration.reading import Entry
from deskhand.portability.configuration.schema import assistant_labels
from deskhand.portability.configuration.sections.seam import (
    Section,
    Thing,
    Writing,
    ids_of,
    names_of,
    secrets_of,
    without_defaults,
)
from deskhand.portability.configuration.sections.tools import Tools


class Assistants(Section[Assistant]):
    key = "assistants"
    noun = "assistant"

    @cached_property
    def _slugs(self) -> dict[int, str]:
        tools = Tools(self.conn, self.vault, self.account_id)
        return {tool.id: tool.slug for tool in tools.records()}

    def records(self) -> list[Assistant]:
        return self.all_pages(store.list_assistants)

    def labels(self) -> dict[int, str]:
        return assistant_labels({each.id: each.definition.name for each in self.records()})

    def resource(self, record: Assistant) -> Thing[Assistant]:
        values = without_defaults(record.definition)
        secrets = secrets_of(AssistantDefinition, values)
        if "tool_ids" in values:
            values["tools"] = names_of(values.pop("tool_ids"), self._slugs)
        return Thing(record, record.definition.name, values, secrets)

    def identity(self, entry: Entry) -> tuple[str, str]:
        return "", validated(AssistantDefinition, {"name": entry.values.get("name")}).name

    def write(self, context: Writing, entry: Entry, old: Thing[Assistant] | None) -> Assistant:
        values: JsonObject = dict.fromkeys(AssistantDefinition.model_fields) | entry.values
        values["tool_ids"] = ids_of(values.pop("tools", None), self._slugs, "tool")
        if unknown := values.keys() - AssistantDefinition.model_fields.keys():  # also if empty
            raise Invalid("There is no such field. Check its spelling.", field=min(unknown))
        models = context.app.models
        if old is None:
            return store.create_assistant(self.conn, self.vault, models, context.by, values)
        changes = {name: value for name, value in values.items() if (name,) not in entry.unset}
        new = store.update_assistant(
            self.conn, self.vault, models, context.by, old.record.id, changes
        )
        for (name, *_), variables in entry.unset.items():
            if not getattr(new.definition, str(name)):
                message = f"The provider has changed. Set {variables[0]} to use a key there."
                raise Invalid(message, field=str(name))
        return new

    def remove(self, context: Writing, record: Assistant) -> None:
        store.delete_assistant(self.conn, self.vault, context.by, record.id)
