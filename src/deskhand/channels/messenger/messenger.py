from typing import ClassVar

from pydantic import BaseModel

from deskhand.base.jsontext import JsonObject
from deskhand.channels.meta.direct import DirectMessenger, text_message
from deskhand.channels.meta.outgoing import Dialect
from deskhand.channels.rendering import utf16_units, without_spans


class _Page(BaseModel):
    id: str
    name: str


class PageMessenger(DirectMessenger):
    object_name = "page"
    dialect = Dialect(without_spans, utf16_units, 2000, 2000, text_message)
    envelope: ClassVar[JsonObject] = {"messaging_type": "RESPONSE"}

    async def connect(self) -> str:
        page = await self.graph.get("me", _Page, fields="id,name")
        await self.subscribe(page.id, "messages,messaging_postbacks,message_echoes")
        return page.name
