"""Reads week.yaml, which says what the customers, the model and staff write."""

from datetime import UTC, datetime, time, timedelta
from pathlib import Path
from typing import Self
from zoneinfo import ZoneInfo

from pydantic import Field

from deskhand.base.jsontext import JsonObject
from deskhand.base.validation import Input
from deskhand.base.yamltext import parse_yaml
from deskhand.conversations.ratings import NewRating
from deskhand.demo import business

_FILE = Path(__file__).with_name("week.yaml")
ZONE = ZoneInfo(business.TIMEZONE)


class CustomerStep(Input):
    """A customer's message, and what the model does about it, in the order of these fields."""

    customer: str
    finds: list[str] | None = Field(None, description="The headings that a search for it gives.")
    calls: dict[str, JsonObject] = Field({}, description="Arguments by tool, one after the other.")
    hands_over: str | None = Field(None, description="The reason.")
    assistant: str | None = None


class StaffStep(Input):
    staff: str = Field(description="Their name.")
    after_minutes: float
    writes: str | None = None
    approves: bool = False
    assistant: str | None = Field(None, description="What the model says after the approval.")


class EarlierDay(Input):
    days_ago: int = Field(ge=1, le=6)
    at: time

    def resolve(self, now: datetime) -> datetime:
        day = now.astimezone(ZONE).date() - timedelta(days=self.days_ago)
        return datetime.combine(day, self.at, ZONE).astimezone(UTC)


class Lately(Input):
    """A moment of the last hours. A time of today might not have come yet."""

    minutes_ago: int

    def resolve(self, now: datetime) -> datetime:
        return now - timedelta(minutes=self.minutes_ago)


class SampleConversation(Input):
    when: EarlierDay | Lately
    name: str | None = None
    email: str | None = None
    backend_fails: bool = False
    stays_open: bool = False  # the others are closed, or a timer would do so during the demo
    steps: list[CustomerStep | StaffStep]
    rating: NewRating | None = None


class Script(Input):
    conversations: list[SampleConversation]
    # The week has records of its own, so the demo's suggestions still find theirs untouched.
    machines: dict[str, business.Machine]
    customers: dict[str, JsonObject]
    orders: dict[str, business.Order]

    @classmethod
    def read(cls) -> Self:
        return cls.model_validate(parse_yaml(_FILE.read_bytes()))
