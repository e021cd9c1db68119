"""The sentences that the server itself tells customers. An assistant can reword each of them."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import UTC, date, datetime, tzinfo
from zoneinfo import ZoneInfo

import sqlalchemy as sa
from babel.dates import format_date

from deskhand.conversations.sentences import SentenceKey, standard_sentences
from deskhand.conversations.tables import conversations
from deskhand.language.tags import language_in_force, supported_language

DEFAULT_LANGUAGE = "en"
DEFAULT_TIMEZONE = "UTC"

# The package `assistants` owns this table, and lies above us. Three keys of its `definition` are
# read here, and not copied to the conversation, so that an admin's edit takes effect at once.
_assistants = sa.table("assistants", sa.column("id"), sa.column("definition", sa.JSON))
_LANGUAGE_AND_ASSISTANT = sa.select(conversations.c.language, _assistants.c.definition).where(
    conversations.c.id == sa.bindparam("id"), _assistants.c.id == conversations.c.assistant_id
)


@dataclass(frozen=True)
class Phrasebook:
    """The server's sentences, for one customer of one assistant."""

    language: str
    overrides: Mapping[SentenceKey, str]  # the assistant's own wording
    zone: tzinfo = UTC

    @property
    def standard_language(self) -> str:
        return supported_language(self.language) or "en"

    def say(self, key: SentenceKey, **values: str) -> str:
        text = self.overrides.get(key) or standard_sentences(self.standard_language)[key]
        return re.sub(r"\{(\w+)\}", lambda place: values.get(place[1], place[0]), text)

    def format_day(self, day: date) -> str:
        return format_date(day, "full", locale=self.standard_language)

    def format_moment(self, moment: datetime) -> str:
        local = moment.astimezone(self.zone) if moment.tzinfo else moment
        clock = local.time().isoformat("seconds" if local.second else "minutes")
        zone = f" ({local.tzname()})" if local.tzinfo else ""
        return f"{self.format_day(local.date())}, {clock}{zone}"


def load_phrasebook(conn: sa.Connection, conversation_id: int) -> Phrasebook:
    """Return the sentences in the customer's language, as the assistant words them now."""
    language, assistant = conn.execute(_LANGUAGE_AND_ASSISTANT, {"id": conversation_id}).one()
    return Phrasebook(
        language_in_force(language, assistant.get("language", DEFAULT_LANGUAGE)),
        assistant.get("sentences", {}),
        ZoneInfo(assistant.get("timezone", DEFAULT_TIMEZONE)),
    )
