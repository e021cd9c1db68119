"""The parts of WhatsApp's webhooks that we read."""

from typing import Any

from pydantic import BaseModel, Field

from deskhand.channels.meta.errors import GraphError


class Entry(BaseModel):
    changes: Any = None


class Metadata(BaseModel):
    phone_number_id: str = Field(coerce_numbers_to_str=True)


class Value(BaseModel):
    """The items of its lists are checked one by one."""

    metadata: Metadata
    contacts: Any = None
    messages: Any = None
    statuses: Any = None
    message_echoes: Any = None


class Change(BaseModel):
    value: Value


class Profile(BaseModel):
    name: str | None = None
    username: str | None = None


class User(BaseModel):
    wa_id: str | None = None
    user_id: str | None = None  # the business-scoped user id, or BSUID
    profile: Profile = Profile()


class Text(BaseModel):
    body: str


class Attached(BaseModel):
    id: str
    caption: str = ""
    filename: str | None = None
    voice: bool = True  # of audio; older versions do not say


class Choice(BaseModel):
    id: str
    title: str = ""


class Interactive(BaseModel):
    button_reply: Choice | None = None
    list_reply: Choice | None = None


class TemplateButton(BaseModel):
    text: str


class Location(BaseModel):
    latitude: float
    longitude: float
    name: str = ""
    address: str = ""


class CardName(BaseModel):
    formatted_name: str = ""


class CardPhone(BaseModel):
    phone: str = ""


class Card(BaseModel):
    name: CardName = CardName()
    phones: list[CardPhone] = []


class OrderItem(BaseModel):
    product_retailer_id: str
    quantity: int


class Order(BaseModel):
    text: str = ""
    product_items: list[OrderItem] = []


class Message(BaseModel):
    id: str
    timestamp: int = 0
    type: str
    sender: str | None = Field(None, alias="from")
    from_user_id: str | None = None
    to: str | None = None
    to_user_id: str | None = None
    group_id: str | None = None
    text: Text | None = None
    image: Attached | None = None
    audio: Attached | None = None
    video: Attached | None = None
    document: Attached | None = None
    sticker: Attached | None = None
    interactive: Interactive = Interactive()
    button: TemplateButton | None = None
    location: Location | None = None
    contacts: list[Card] = []
    order: Order | None = None

    @property
    def attached(self) -> Attached | None:
        return self.image or self.audio or self.video or self.document or self.sticker


class Status(BaseModel):
    id: str
    status: str
    timestamp: int = 0
    recipient_id: str | None = None
    recipient_user_id: str | None = None
    errors: list[GraphError] = []
