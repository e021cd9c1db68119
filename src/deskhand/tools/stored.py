"""A tool that is ready to be called."""

from dataclasses import dataclass
from datetime import datetime
from functools import cached_property

from deskhand.llm.interface import ToolSpec
from deskhand.tools.compiled import CompiledTool
from deskhand.tools.definition import ToolDefinition
from deskhand.tools.interface import Policy


@dataclass(frozen=True)
class ReadyTool:
    """A tool that can be called, saved or not. Its definition has the credentials in clear."""

    slug: str
    definition: ToolDefinition
    compiled: CompiledTool

    @cached_property
    def spec(self) -> ToolSpec:
        own = self.definition
        return ToolSpec(self.slug, own.title, own.description, self.compiled.schema, own.writes)

    @cached_property
    def policy(self) -> Policy:
        return Policy(self.definition, self.definition.approval_in_force, self.compiled.properties)

    @property
    def addresses(self) -> dict[str, str]:
        """The addresses that a call connects to, by the field that holds each."""
        token_url = self.definition.auth_config.get("token_url")
        urls = {"endpoint_url": self.compiled.url.origin, "auth_config.token_url": token_url}
        return {field: url for field, url in urls.items() if url}


@dataclass(frozen=True)
class StoredTool(ReadyTool):
    """A tool that has a row in the database."""

    id: int
    revision: int
    request_revision: int
    created_at: datetime
    updated_at: datetime

    @cached_property
    def policy(self) -> Policy:
        own, properties = self.definition, self.compiled.properties
        return Policy(
            own, own.approval_in_force, properties, self.id, self.revision, self.request_revision
        )
