"""Defines a document as an admin describes it, and the title that it gets if it has none."""

import re
from dataclasses import dataclass
from functools import cached_property
from hashlib import sha256
from pathlib import PurePosixPath
from typing import Annotated, Any

from pydantic import Field, StringConstraints, field_validator, model_validator
from yarl import URL

from deskhand.base.errors import Invalid
from deskhand.base.validation import Id, Input, Line

DEFAULT_MAX_PAGES = 200
_MAX_TITLE = 255
# What cameras and screenshot tools call their files.
_GENERIC_WORD = re.compile(
    r"img|dsc[fn]?|dcim|pxl|mvimg|image|photo|foto|bild|picture|pic|scan|screen|shot|screenshot"
    r"|bildschirmfoto|whatsapp|untitled|unbenannt|download|file|copy|kopie|png|jpe?g|webp"
    r"|[a-z]{1,2}",
    re.IGNORECASE,
)
_HASH = re.compile(r"(?=[a-f-]*\d)[\da-f-]{12,}", re.IGNORECASE)

_Trimmed = Annotated[str, StringConstraints(strip_whitespace=True)]


@dataclass(frozen=True)
class Upload:
    name: str
    content: bytes
    content_type: str | None = None

    @cached_property
    def digest(self) -> str:
        """The content's SHA-256. It takes time, so read it once before a write transaction."""
        return sha256(self.content).hexdigest()


class DocumentFields(Input):
    """The content is one of `text`, `url` and an uploaded file."""

    title: Line | None = Field(None, description="Default: the content's own title.")
    description: _Trimmed | None = Field(None, max_length=2000, description="What an image shows.")
    assistant_ids: list[Id] | None = Field(None, max_length=1000, description="Default: all.")
    text: str | None = None
    url: _Trimmed | None = Field(None, max_length=2000)
    sitemap: bool | None = Field(None, description="Insists that the URL is a sitemap.")
    max_pages: int | None = Field(None, ge=1, le=5000, description=f"Default: {DEFAULT_MAX_PAGES}.")
    refresh_hours: int | None = Field(None, ge=1, le=24 * 365, description="Default: never.")

    @model_validator(mode="before")
    @classmethod
    def _blank_means_default(cls, values: Any) -> Any:
        """Treat blank values as absent, since a form sends its empty fields too."""
        if not isinstance(values, dict):
            return values
        return {
            name: None if isinstance(value, str) and not value.strip() else value
            for name, value in values.items()
        }

    @field_validator("description", "text", "url")
    @classmethod
    def _refuse_nul(cls, text: str | None) -> str | None:
        if text and "\0" in text:
            raise ValueError("Remove the NUL character.")
        return text

    @field_validator("url")
    @classmethod
    def _check_url(cls, text: str | None) -> str | None:
        if text is None:
            return None
        url = URL(text if "://" in text else f"https://{text}")
        if url.scheme not in ("http", "https") or not url.host or " " in url.host:
            raise ValueError("Give a web address, such as https://example.com/help.")
        if url.user or url.password:
            raise ValueError("Leave out the user and password: customers may be shown this URL.")
        return text if "://" in text else f"https://{text}"


def as_title(text: str) -> str:
    return " ".join(text.split())[:_MAX_TITLE]


def title_from_file(name: str) -> str:
    return as_title(PurePosixPath(name).stem.replace("_", " ")) or name


def title_from_text(text: str) -> str:
    first_line = text.strip().partition("\n")[0]
    return as_title(first_line.lstrip("# "))[:80] or "Text"


def check_findable(image_title: str, description: str | None) -> None:
    """Refuse an image with no description and a generic title: only its words can find it."""
    words = re.findall(r"[^\W\d_]+", _HASH.sub(" ", image_title))
    if not description and all(_GENERIC_WORD.fullmatch(word) for word in words):
        raise Invalid(
            "Say what the image shows: it is found by its description and title alone.",
            field="description",
        )
