"""The parts of Chatwoot's events that we read."""

from typing import Annotated

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field

from deskhand.base.jsontext import JsonObject

Attributes = Annotated[JsonObject, BeforeValidator(lambda value: value or {})]


class _Payload(BaseModel):
    # An event holds the visitor's own credential, which must not reach a log.
    model_config = ConfigDict(coerce_numbers_to_str=True, hide_input_in_errors=True)


class Record(_Payload):
    id: int


class Person(Record):
    type: str | None = None
    name: str | None = None
    identifier: str | None = None
    email: str | None = None
    phone_number: str | None = None


class ContactInbox(Record):
    hmac_verified: bool | None = None


class Meta(_Payload):
    sender: Person
    hmac_verified: bool | None = None


class Conversation(Record):
    """Its `id` is the display id, which is counted for each account."""

    inbox_id: int | None = None
    status: str
    meta: Meta
    contact_inbox: ContactInbox | None = None
    account: Record | None = None
    updated_at: float | None = Field(None, allow_inf_nan=False)


class Attachment(_Payload):
    file_type: str | None = None
    data_url: str | None = None


class Message(Record):
    message_type: str
    created_at: object = None
    content: str | None = None
    content_type: str | None = None
    content_attributes: Attributes = {}
    additional_attributes: Attributes = {}
    private: bool | None = None
    sender: Person | None = None
    account: Record
    conversation: Conversation
    attachments: list[Attachment] | None = None


class Choice(_Payload):
    value: str
    title: str | None = None


class Submission(_Payload):
    submitted_values: list[Choice] = Field(min_length=1)
