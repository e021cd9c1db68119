"""The server's settings, read from DESKHAND_* variables."""

import ssl
from contextlib import suppress
from pathlib import Path
from typing import Any, Literal

from platformdirs import user_cache_path, user_data_path
from pydantic import Field, SecretStr, ValidationError, ValidationInfo, field_validator
from pydantic_settings import BaseSettings, SettingsConfigDict
from yarl import URL

from deskhand.base.errors import Invalid
from deskhand.base.validation import as_invalid

MIN_KEY_LENGTH = 16


class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="DESKHAND_", env_ignore_empty=True, frozen=True)

    data_dir: Path = Field(default_factory=lambda: user_data_path("deskhand"))
    cache_dir: Path = Field(default_factory=lambda: user_cache_path("deskhand"))
    database_url: SecretStr | None = None
    secret_key: SecretStr | None = Field(default=None, min_length=MIN_KEY_LENGTH)
    model: str | None = None
    model_url: str | None = None
    model_key: SecretStr | None = None
    model_timeout: float = Field(default=120, gt=0, le=3600)
    model_stall_seconds: float = Field(default=10, gt=0, le=3600)
    model_retry_seconds: float = Field(default=70, ge=0, le=3600)
    delay_notice_seconds: float = Field(default=15, ge=0, le=3600)
    embedder: str | None = None
    embedder_url: str | None = None
    embedder_key: SecretStr | None = None
    allow_hosts: str = ""
    public_url: str | None = None
    transcriber_url: str | None = None
    transcriber_model: str = "whisper-1"
    transcriber_key: SecretStr | None = None
    smtp_url: SecretStr | None = None
    smtp_ca_file: Path | None = None
    smtp_verify_tls: bool = True
    mail_from: str | None = Field(default=None, validate_default=True)
    reply_mail_delay_seconds: float = Field(default=20, ge=0, le=3600)
    max_tools: int = Field(default=15, ge=1, le=128)
    max_turns: int = Field(default=500, ge=1, le=1000)
    account_daily_tokens: int = Field(default=2_000_000, ge=0, le=10**9)
    keep_conversations_days: int = Field(default=0, ge=0, le=36_500)
    keep_calls_days: int = Field(default=0, ge=0, le=36_500)
    metrics_token: SecretStr | None = Field(default=None, min_length=MIN_KEY_LENGTH)
    log_format: Literal["json", "text"] | None = None
    log_level: Literal["debug", "info", "warning", "error"] = "info"

    @field_validator("data_dir", "cache_dir")
    @classmethod
    def _expand_home(cls, path: Path) -> Path:
        return path.expanduser()

    @field_validator("model_url", "public_url", "transcriber_url")
    @classmethod
    def _web_address(cls, address: str | None) -> str | None:
        if address is None:
            return None
        url = URL(address)
        if url.scheme not in ("http", "https") or not url.host:
            raise ValueError("Give a full address that starts with http:// or https://.")
        return address.rstrip("/")

    @field_validator("smtp_url")
    @classmethod
    def _mail_server(cls, address: SecretStr | None) -> SecretStr | None:
        if not address:
            return address
        with suppress(ValueError):  # its text may quote the password
            url = URL(address.get_secret_value())
            # After a / ? or # in the password, the user would be taken for the host.
            is_cut = "@" in url.path + url.query_string + url.fragment
            if url.scheme in ("smtp", "smtps") and url.host and not is_cut:
                return address
        raise ValueError(
            "Give an address such as smtp://user:password@mail.example.com:587. In the user and "
            "password, percent-encode / ? # % [ ] and \\, such as %2F for /."
        )

    @field_validator("smtp_ca_file")
    @classmethod
    def _certificates(cls, path: Path | None) -> Path | None:
        if path is not None:
            path = path.expanduser()
            try:
                ssl.create_default_context(cafile=path)
            except OSError:
                raise ValueError("Name a readable file of certificates in PEM format.") from None
        return path

    @field_validator("mail_from")
    @classmethod
    def _sender(cls, sender: str | None, others: ValidationInfo) -> str | None:
        if others.data.get("smtp_url") and not (sender and "@" in sender and sender.isprintable()):
            raise ValueError("Give the sender of outgoing mail, such as help@example.com.")
        return sender

    @field_validator("log_level", "log_format", mode="before")
    @classmethod
    def _any_case(cls, word: str | None) -> str | None:
        return word and word.lower()


def load_settings(**overrides: Any) -> Settings:
    """Read the settings from the environment. Raise Invalid, naming the variable at fault."""
    try:
        return Settings(**overrides)
    except ValidationError as error:
        cause = as_invalid(error.errors()[0])
        raise Invalid(cause.message, field=f"DESKHAND_{cause.field}".upper()) from None
