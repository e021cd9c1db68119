"""In which language, and in whose wording, the server speaks to a customer."""

import sqlalchemy as sa

from deskhand.assistants.store import fields_of
from deskhand.assistants.turn_state import read_state
from deskhand.conversations.conversation import Conversation
from deskhand.conversations.sentences import Phrasebook
from deskhand.llm.language import guess_language


def phrasebook_for(conn: sa.Connection, conversation: Conversation) -> Phrasebook:
    assistant = fields_of(conn, conversation.assistant_id)
    texts = read_state(conn, conversation.id).customer_texts
    return Phrasebook(
        guess_language(texts, assistant.language), assistant.sentences, assistant.zone
    )
