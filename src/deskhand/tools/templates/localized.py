"""A template for customers, which an admin gives once or by language."""

import re
from collections.abc import Collection, Mapping
from typing import Any

from deskhand.base.errors import errors_in_field
from deskhand.language.localized import Localized, language_of, variants
from deskhand.language.tags import LANGUAGES
from deskhand.tools.templates.local_forms import LOCAL_FILTERS
from deskhand.tools.templates.template import TextTemplate

_LIQUID = re.compile(r"\{%-?\s*comment\b.*?(?:endcomment|\Z)|\{[{%].*?(?:[}%]\}|\Z)", re.DOTALL)
_LOCAL_FILTER = re.compile(rf"\|\s*(?:{'|'.join(LOCAL_FILTERS)})\b")


class LocalizedTemplate:
    """It renders every language at once, as the rest of a message decides which one is sent."""

    def __init__(
        self,
        source: Localized,
        field: str,
        names: Collection[str],
        kind: type[TextTemplate] = TextTemplate,
    ) -> None:
        self._source = source
        self.templates: list[TextTemplate] = []
        for where, text in variants(source, field).items():
            with errors_in_field(where):
                self.templates.append(kind(text, names))
        self.variables = {name for each in self.templates for name in each.variables}

    def render(self, values: Mapping[str, Any], assistants_language: str | None) -> Localized:
        """Return the text by language, or as a string if it is the same for everyone."""
        templates = self._by_language(assistants_language)
        texts = {code: each.render(values, code).strip() for code, each in templates.items()}
        return texts or self.templates[0].render(values).strip()

    def _by_language(self, assistants_language: str | None) -> dict[str, TextTemplate]:
        if isinstance(self._source, dict):
            return dict(zip(self._source, self.templates, strict=True))
        if language := language_of(_LIQUID.sub(" ", self._source), assistants_language):
            return {language: self.templates[0]}
        varies = _LOCAL_FILTER.search(self._source)
        return dict.fromkeys(LANGUAGES if varies else (), self.templates[0])
