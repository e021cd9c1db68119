"""Defines a document as an admin describes it."""

from dataclasses import dataclass
from typing import Annotated, Any

from pydantic import Field, StringConstraints, field_validator, model_validator
from yarl import URL

from deskhand.base.fields import Id, Input, Line

DEFAULT_MAX_PAGES = 200

_Trimmed = Annotated[str, StringConstraints(strip_whitespace=True)]


@dataclass(frozen=True)
class Upload:
    name: str
    content: bytes
    content_type: str | None = None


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
