from datetime import datetime
from zoneinfo import ZoneInfo

import pytest

from deskhand.assistants.definition import AssistantFields
from deskhand.base.errors import Invalid
from deskhand.base.validation import validated
from deskhand.conversations.opening_hours import closed_until

BERLIN = ZoneInfo("Europe/Berlin")
WEEK = {"Monday": "9-12, 13.30 – 17:00", "FRI": ["22:00-02:00"], "2026-10-26": None}


def hours(value):
    return validated(AssistantFields, {"name": "Ada", "opening_hours": value}).opening_hours


@pytest.mark.parametrize(
    ("week", "now", "opens"),
    [
        ({}, "2026-10-19 03:00", None),
        (WEEK, "2026-10-19 08:59", "2026-10-19 09:00+02:00"),
        (WEEK, "2026-10-19 09:00", None),
        (WEEK, "2026-10-19 12:00", "2026-10-19 13:30+02:00"),
        (WEEK, "2026-10-24 01:30", None),
        (WEEK, "2026-10-24 02:00", "2026-10-30 22:00+01:00"),
        ({"2026-12-25": []}, "2026-12-25 10:00", "2026-12-26 00:00+01:00"),
        ({"mon": []}, "2026-10-19 10:00", None),
    ],
)
def test_the_next_opening(week, now, opens):
    found = closed_until(hours(week), datetime.fromisoformat(now).replace(tzinfo=BERLIN))
    assert (found and found.isoformat(" ", "minutes")) == opens


@pytest.mark.parametrize("bad", [{"mo": "9-17"}, {"mon": "9"}, {"mon": "9-25"}, {"mon": "9-9"}])
def test_unclear_hours_are_refused_with_an_example(bad):
    with pytest.raises(Invalid, match=r"09:00-17:00|2026-12-24"):
        hours(bad)
