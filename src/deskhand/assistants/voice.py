"""In which language, and in whose wording, the server speaks to a customer."""

import sqlalchemy as sa

from deskhand.assistants.situation import read_situation
from deskhand.assistants.store import fields_of
from deskhand.conversations.conversation import Conversation
from deskhand.conversations.sentences import Voice
from deskhand.llm.language import guess_language


def voice_for(conn: sa.Connection, conversation: Conversation) -> Voice:
    assistant = fields_of(conn, conversation.assistant_id)
    texts = read_situation(conn, conversation.id).customer_texts
    return Voice(guess_language(texts, assistant.language), assistant.sentences, assistant.zone)
