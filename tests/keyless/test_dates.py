from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from deskhand.keyless.dates import parse_dates

SATURDAY = date(2026, 10, 24)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("for 4 tomorrow at 19:00", "2026-10-25 19:00"),
        ("next Friday at 8 p.m.", "2026-10-30 20:00"),
        ("tonight at eight", "2026-10-24 20:00"),
        ("the day after tomorrow at 12am", "2026-10-26 00:00"),
        ("in two weeks at noon", "2026-11-07 12:00"),
        ("Friday, November 6th at 7:30pm", "2026-11-06 19:30"),
        ("3 March", "2027-03-03"),
        ("last Monday", "2026-10-19"),
        ("2026-12-01 09:15", "2026-12-01 09:15"),
        ("Guten Morgen, heute Abend um 8", "2026-10-24 20:00"),
        ("heute Morgen", "2026-10-24"),
        ("morgen früh um 9", "2026-10-25 09:00"),
        ("übermorgen 19.30 Uhr", "2026-10-26 19:30"),
        ("Freitagabend um 7", "2026-10-30 19:00"),
        ("am 3.11. um 19 Uhr", "2026-11-03 19:00"),
        ("am 3. November 2027", "2027-11-03"),
        ("abends um halb acht", "19:30"),
        ("quarter to 8 pm", "19:45"),
        ("Freitag um halb drei", "2026-10-30 14:30"),
        ("at 4 in the morning", "04:00"),
        ("Friday next week", "2026-10-30"),
        ("next Saturday", "2026-10-31"),
        ("a week from today", "2026-10-31"),
        ("on the 3rd", "2026-11-03"),
        ("Friday to Monday", "2026-10-30 2026-11-02"),
        ("3 November 7 pm", "2026-11-03 19:00"),
    ],
)
def test_plain_forms_are_read(text, expected):
    found = parse_dates(text, SATURDAY)
    assert " ".join([*map(str, found.days), *(f"{c:%H:%M}" for c in found.clocks)]) == expected


@pytest.mark.parametrize(
    "text",
    [
        "at 7",
        "at 12 Main Street",
        "7:30",
        "Good evening, at 8",
        "halb acht",
        "Saturday",
        "03/11/2026",
        "31 February",
        "25:00",
        "for 4 November 5",
        "RE-2026-10-12",
        "a table for 2 may be enough",
    ],
)
def test_what_is_unclear_is_not_guessed(text):
    found = parse_dates(text, SATURDAY)
    assert (found.days, found.clocks) == ([], [])


WORDS = ["at", "um", "in", "0", "12", "99", "٣", "ſix", "May", "days", "pm", "3.11.", "frİday"]


@given(st.lists(st.sampled_from(WORDS) | st.text(max_size=4)).map(" ".join))
def test_any_text_can_be_read(text):
    assert len(parse_dates(text, SATURDAY).rest) <= len(text)
