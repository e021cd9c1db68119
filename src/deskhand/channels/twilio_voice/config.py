"""The settings of a phone channel."""

import re

from pydantic import Field, field_validator

from deskhand.base.validation import Input, Line


class PhoneConfig(Input):
    auth_token: Line = Field(
        title="Auth token", description="From the Twilio console's account page.", repr=False
    )
    transfer_to: Line | None = Field(
        None,
        title="Transfer calls to",
        description="The number that rings when a person is needed, such as +4930123456.",
    )
    signing_key: Line | None = Field(
        None,
        title="Shared signing key",
        description="Only if Twilio signs your webhooks with a shared key (SHA-256).",
        repr=False,
    )

    @field_validator("transfer_to")
    @classmethod
    def _normalize_number(cls, typed: str | None) -> str | None:
        if typed is None:
            return None
        # Address books wrap a copied number in invisible marks of direction.
        number = re.sub(r"\(0\)|[\s()./\-\u2010-\u2015\u202a-\u202e]", "", typed)
        number = re.sub("^00", "+", number)
        if not re.fullmatch(r"\+[1-9][0-9]{6,14}", number):
            raise ValueError("Give the number with its country code, such as +4930123456.")
        return number
