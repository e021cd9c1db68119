"""Exports and applies the `channels` section."""

from functools import cached_property, partial

from deskhand.base.errors import Invalid
from deskhand.base.fields import validated
from deskhand.base.jsontext import JsonObject
from deskhand.channels import manage, store
from deskhand.channels.kinds import KINDS
from deskhand.channels.manage import ChannelFields
from deskhand.channels.store import Channel
from deskhand.portability.configuration.reading import Entry
from deskhand.portability.configuration.sections.assistants import Assistants
from deskhand.portability.configuration.sections.seam import (
    Section,
    Thing,
    Writing,
    id_of,
    secrets_of,
    without_defaults,
)


class Channels(Section[Channel]):
    key = "channels"
    noun = "channel"

    @cached_property
    def _assistants(self) -> dict[int, str]:
        return Assistants(self.conn, self.vault, self.account_id).labels()

    def records(self) -> list[Channel]:
        return self.all_pages(store.list_channels)

    def resource(self, record: Channel) -> Thing[Channel]:
        shape = KINDS[record.kind].config
        own = {name: getattr(record, name) for name in ChannelFields.model_fields}
        values = without_defaults(ChannelFields(**own | {"config": {}}), "name")
        if assistant := self._assistants.get(values.pop("assistant_id")):
            values["assistant"] = assistant
        if config := without_defaults(shape.model_validate(record.config)):
            values["config"] = config
        return Thing(record, record.name, values, secrets_of(shape, config, "config"), record.kind)

    def identity(self, entry: Entry) -> tuple[str, str]:
        fields = _fields(entry)
        kind = manage.kind_named(fields.kind)
        return kind.name, fields.name or kind.title

    def write(self, context: Writing, entry: Entry, old: Thing[Channel] | None) -> Channel:
        values = _fields(entry).model_dump()
        values["assistant_id"] = self._assistant_id(entry, old)
        config = {
            name: value
            for name, value in values["config"].items()
            if ("config", name) not in entry.unset
        }
        stored = old.record.config if old else {}
        new_values = {name: value for name, value in config.items() if value != stored.get(name)}
        context.checks.append(
            partial(manage.check_urls, context.app.egress, {"config": new_values})
        )
        place = (self.conn, self.vault, context.by)
        if old is None:
            return manage.create_channel(*place, values)
        # What the server generated is kept. All else that the file leaves out is reset.
        resets: JsonObject = {
            name: None
            for name, field in KINDS[old.kind].config.model_fields.items()
            if not field.default_factory and name not in values["config"]
        }
        return manage.update_channel(*place, old.record.id, values | {"config": resets | config})

    def _assistant_id(self, entry: Entry, old: Thing[Channel] | None) -> int:
        if (name := entry.values.get("assistant")) is not None:
            return id_of(name, self._assistants, "assistant", "assistant")
        if old and "assistant" not in old.values:  # its assistant was deleted
            return old.record.assistant_id
        raise Invalid("Name the assistant that answers here.", field="assistant")

    def remove(self, context: Writing, record: Channel) -> None:
        manage.delete_channel(self.conn, self.vault, context.by, record.id)


def _fields(entry: Entry) -> ChannelFields:
    """Validate an entry, with a placeholder for its assistant, which may not exist yet."""
    given = {
        name: value
        for name, value in entry.values.items()
        if name != "assistant" and value is not None
    }
    return validated(ChannelFields, given | {"assistant_id": 1})
