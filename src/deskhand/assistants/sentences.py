"""What the server itself tells customers. An assistant can word each sentence its own way."""

from collections.abc import Mapping
from typing import Literal

SentenceKey = Literal["fallback", "action_done", "action_unknown"]

_STANDARD: dict[SentenceKey, dict[str, str]] = {
    "fallback": {
        "en": "Sorry, I can't help with this right now. I have passed it on to a colleague.",
        "de": "Dabei kann ich gerade leider nicht helfen. Ich habe es an unser Team weitergegeben.",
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


def sentence(key: SentenceKey, language: str, own: Mapping[SentenceKey, str]) -> str:
    wordings = _STANDARD[key]
    return own.get(key) or wordings.get(language.partition("-")[0], wordings["en"])
