"""The words that stand in a customer's message for what they sent without typing it.

A line that begins with a placeholder, or with the mark of a quote, is not in the customer's words,
and so says nothing of their language.
"""

import re

_GREETINGS = {
    "en": "Hello",
    "de": "Hallo",
    "uk": "Привіт",
    "es": "Hola",
    "fr": "Bonjour",
    "it": "Ciao",
    "pt": "Olá",
    "nl": "Goedendag",
    "pl": "Dzień dobry",
    "tr": "Merhaba",
}
_UNQUOTED_LINE = re.compile(r"^(?=[^\S\n]*[^\s>])", re.MULTILINE)


def placeholder(kind: str, *details: str | None) -> str:
    """Return one line for something that is no text, such as "[location] Main St 1; 52.5, 13.4"."""
    return " ".join(f"[{kind.replace('_', ' ')}] {'; '.join(filter(None, details))}".split())


def quoted(text: str) -> str:
    """Mark each line as a quote, as mail programs do."""
    return _UNQUOTED_LINE.sub("> ", text)


def greeting(language: str) -> str:
    """Return what a customer says by opening a chat, as with Telegram's Start button."""
    return _GREETINGS.get(language, "👋")
