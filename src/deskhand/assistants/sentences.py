"""What the server itself tells customers. An assistant can word each sentence its own way."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime
from typing import Literal

from babel.dates import format_date

SentenceKey = Literal["fallback", "handoff", "team_away", "action_done", "action_unknown"]

STANDARD: dict[SentenceKey, dict[str, str]] = {
    "fallback": {
        "en": "Sorry, I can't help with this right now. I have passed it on to a colleague.",
        "de": "Dabei kann ich gerade leider nicht helfen. Ich habe es an unser Team weitergegeben.",
    },
    "handoff": {
        "en": "I have passed this on to a colleague, who will answer you here.",
        "de": "Ich habe Ihr Anliegen an unser Team weitergegeben. Die Antwort erhalten Sie hier.",
    },
    "team_away": {
        "en": "Our team is away right now, and is back on {when}.",
        "de": "Unser Team ist gerade nicht da und ab {when} wieder erreichbar.",
    },
    "action_done": {
        "en": "Your request was carried out.",
        "de": "Ihr Auftrag wurde ausgeführt.",
    },
    "action_unknown": {
        "en": "I can't tell whether your request went through. Please don't repeat it: "
        "a colleague has to check.",
        "de": "Ich kann nicht sagen, ob Ihr Auftrag ausgeführt wurde. Bitte wiederholen Sie ihn "
        "nicht: Unser Team muss das prüfen.",
    },
}


@dataclass(frozen=True)
class Voice:
    """The server's sentences, for one customer of one assistant."""

    language: str
    own: Mapping[SentenceKey, str]

    @property
    def standard_language(self) -> str:
        return "de" if self.language.partition("-")[0] == "de" else "en"

    def say(self, key: SentenceKey, **values: str) -> str:
        text = self.own.get(key) or STANDARD[key][self.standard_language]
        return re.sub(r"\{(\w+)\}", lambda place: values.get(place[1], place[0]), text)

    def moment(self, moment: datetime) -> str:
        day = format_date(moment.date(), "full", locale=self.standard_language)
        return f"{day}, {moment:%H:%M} ({moment.tzname()})"
