"""Links a tool to its definition on an MCP server, and marks it for review when that changes."""

import hashlib
import json
from dataclasses import dataclass

from pydantic import Field

from deskhand.base.fields import Input, Line
from deskhand.base.jsontext import JsonObject


class McpLink(Input):
    name: Line  # the server's name for the tool
    digest: str = Field(pattern=r"^[0-9a-f]{64}$")  # of the definition that an admin accepted


@dataclass(frozen=True)
class RemoteTool:
    """A tool as its MCP server defines it."""

    name: str
    title: str
    description: str
    parameters: JsonObject

    @property
    def digest(self) -> str:
        """A hash of all that a model would read. It is stored, so never change its recipe."""
        text = json.dumps([self.name, self.description, self.parameters], sort_keys=True)
        return hashlib.sha256(text.encode()).hexdigest()
