from dataclasses import dataclass

import sqlalchemy as sa

from deskhand.assistants.builtin.spec import text_tool
from deskhand.base.db import Database
from deskhand.base.files import hold_file, path_of
from deskhand.base.jsontext import JsonObject, compact_json
from deskhand.conversations import store
from deskhand.conversations.entries import Attachment, Message
from deskhand.knowledge.library import Library
from deskhand.tools.interface import CallContext, Policy, Result, telling


@dataclass(frozen=True)
class SendImage:
    db: Database
    knowledge: Library
    assistant_id: int

    policy = Policy()
    spec = text_tool(
        "sendImage",
        "Send an image",
        "Sends the customer an image from the knowledge base. Use it when they ask for a picture, "
        "photo, map or diagram, or to see something.",
        query="What the image should show.",
        caption="A short text to go with it.",
    )

    async def run(self, arguments: JsonObject, context: CallContext) -> Result:
        image = await self.knowledge.find_image(
            context.account_id, arguments["query"], assistant_id=self.assistant_id
        )
        assert context.conversation
        if image is None or not await self.db.write(
            _hold_image, image.token, context.conversation.id
        ):
            return Result("ok", compact_json({"sent": False, "note": "No image fits."}))
        attachment = Attachment(path_of(image.token), image.content_type, image.title)
        message = Message("assistant", arguments.get("caption") or "", (attachment,))
        sent = {"sent": True, "title": image.title, "description": image.description}
        return Result("ok", compact_json(sent), effect=telling(message))


def _hold_image(conn: sa.Connection, token: str, conversation_id: int) -> bool:
    store.lock(conn, conversation_id)
    return hold_file(conn, token, conversation_id)
