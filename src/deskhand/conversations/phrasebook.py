"""Words the server's own messages in the customer's language, as the assistant has them.

A message of several pieces takes them all from `for_message`, so that it keeps to one language.
"""

import re
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, replace
from datetime import UTC, datetime, tzinfo
from zoneinfo import ZoneInfo

import sqlalchemy as sa

from deskhand.conversations.conversation import PHONE
from deskhand.conversations.sentences import SentenceKey, standard_sentences
from deskhand.conversations.tables import assistants, channels, conversations
from deskhand.language import formats
from deskhand.language.localized import Localized, choose, language_of
from deskhand.language.tags import LANGUAGES, base_language, supported_language

DEFAULT_LANGUAGE = "en"
DEFAULT_TIMEZONE = "UTC"
_WITHOUT_NOTICE_LABEL = (None, "widget")  # kinds of channel

# Three keys of an assistant's `definition` are read here, and not copied to the conversation, so
# that an admin's edit takes effect at once.
_SETTINGS = sa.select(
    conversations.c.language,
    assistants.c.definition,
    sa.select(channels.c.kind).filter_by(id=conversations.c.channel_id).scalar_subquery(),
).where(conversations.c.id == sa.bindparam("id"), assistants.c.id == conversations.c.assistant_id)


@dataclass(frozen=True)
class Phrasebook:
    """The server's sentences, for one customer of one assistant."""

    language: str
    overrides: Mapping[SentenceKey, Localized]  # the assistant's own wording
    zone: tzinfo = UTC
    preferred: tuple[str, ...] = ()  # the customer's language, then the assistant's
    assistants_language: str = DEFAULT_LANGUAGE
    labels_notices: bool = False  # the channel puts `notice_label` before a notice

    @classmethod
    def of(
        cls,
        assistants_language: str,
        overrides: Mapping[SentenceKey, Localized],
        zone: tzinfo,
        customers_language: str | None = None,
    ) -> "Phrasebook":
        preferred = tuple(base_language(e) for e in (customers_language, assistants_language) if e)
        language = supported_language(*preferred) or DEFAULT_LANGUAGE
        return cls(language, overrides, zone, preferred, preferred[-1])

    @property
    def standard_language(self) -> str:
        """The one of `LANGUAGES` in which it says a sentence that the assistant has not worded."""
        return supported_language(self.language, *self.preferred) or DEFAULT_LANGUAGE

    def say(self, key: SentenceKey, **values: str) -> str:
        own = self.overrides.get(key)
        if isinstance(own, dict):
            usable = (each for each in self._candidates if each in own or each in LANGUAGES)
            own = own.get(next(usable))
        text = own or standard_sentences(self.standard_language)[key]
        return re.sub(r"\{(\w+)\}", lambda place: values.get(place[1], place[0]), text)

    def choose(self, text: Localized) -> str:
        return choose(text, *self._candidates)

    def name(self, label: Localized) -> str:
        """Return a label in this very language, or else the name that stands in for it."""
        return choose(label, self.language)

    def for_message(
        self,
        *keys: SentenceKey,
        texts: Iterable[Localized] = (),
        labels: Iterable[Localized] = (),
    ) -> "Phrasebook":
        """Return the phrasebook in the best language in which all of a message's pieces exist.

        Labels have stand-ins. So they count last, and never lead away from both the customer's and
        the assistant's language. Among `texts` and `labels`, a plain string fits any language.
        """
        own, names = _by_language(texts), _by_language(labels)
        prose = [*own, *filter(None, map(self._languages_of, keys))]
        given = [language for piece in prose for language in piece]
        sayable = {*LANGUAGES, *given}

        def fit(language: str) -> tuple[int, bool, int]:
            is_wanted = language in (*self.preferred, self.language)
            return sum(language in e for e in prose), is_wanted, sum(language in e for e in names)

        candidates = dict.fromkeys([*self._candidates, *given])
        return self.in_language(max((e for e in candidates if e in sayable), key=fit))

    def in_language(self, language: str | None) -> "Phrasebook":
        """Return the phrasebook for what goes with a message in this language, such as buttons."""
        if language is None:
            return self
        return replace(self, language=language, preferred=(language, *self.preferred))

    def for_staff(self) -> "Phrasebook":
        return self.of(self.assistants_language, self.overrides, self.zone)

    @property
    def _candidates(self) -> tuple[str, ...]:
        return *self.preferred, self.language, DEFAULT_LANGUAGE

    def _languages_of(self, key: SentenceKey) -> Collection[str]:
        """Return the languages in which a sentence can be said, or none if it fits any."""
        own = self.overrides.get(key, {})
        if isinstance(own, dict):
            return [*own, *LANGUAGES]
        return [language] if (language := language_of(own, self.assistants_language)) else []

    def format_moment(self, moment: datetime) -> str:
        local = moment.astimezone(self.zone) if moment.tzinfo else moment
        return formats.format_moment(local, self.language)


def _by_language(texts: Iterable[Localized]) -> list[Collection[str]]:
    return [text for text in texts if isinstance(text, dict)]


def load_phrasebook(conn: sa.Connection, conversation_id: int) -> Phrasebook:
    """Return the sentences in the customer's language, as the assistant words them now."""
    language, assistant, channel = conn.execute(_SETTINGS, {"id": conversation_id}).one()
    phrasebook = Phrasebook.of(
        assistant.get("language", DEFAULT_LANGUAGE),
        assistant.get("sentences", {}),
        ZoneInfo(assistant.get("timezone", DEFAULT_TIMEZONE)),
        None if channel == PHONE else language,  # a call's voice keeps the assistant's language
    )
    return replace(phrasebook, labels_notices=channel not in _WITHOUT_NOTICE_LABEL)
