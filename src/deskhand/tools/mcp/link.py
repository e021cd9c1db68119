"""What ties a tool to a tool of an MCP server."""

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
    name: str
    title: str
    description: str
    parameters: JsonObject

    @property
    def digest(self) -> str:
        """Covers all that a model would read. It is stored, so its recipe must never change."""
        text = json.dumps([self.name, self.description, self.parameters], sort_keys=True)
        return hashlib.sha256(text.encode()).hexdigest()
