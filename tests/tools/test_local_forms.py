"""Dates and amounts in a template for customers, and in one that is not for them."""

from datetime import datetime
from zoneinfo import ZoneInfo

import pytest

from deskhand.language.formats import format_moment
from deskhand.tools.templates import BodyTemplate, TextTemplate
from deskhand.tools.templates.confirmation import ConfirmationTemplate

VALUES = {"day": "2030-03-06T19:30:00", "sum": 12345.5}


@pytest.mark.parametrize("kind", [TextTemplate, ConfirmationTemplate])
@pytest.mark.parametrize(
    ("source", "language", "text"),
    [
        ('{{ day | date: "%A, %-d %B %H:%M" }}', "uk", "середа, 6 березня 19:30"),
        ('{{ day | date: "%B %Y, %%B" | capitalize }}', "pl", "Marzec 2030, %b"),
        ('{{ day | date: "%a %d %b" }}', "tr", "Çar 06 Mar"),
        ('{{ "soon" | date: "%B" }}', "de", "soon"),
        ("{{ sum | money }} {{ sum | number }} {{ sum }}", "de", "12.345,50 12.345,5 12345.5"),
        ("{{ sum | times: -1 | money | append: ' €' }}", "en", "-12,345.50 €"),
        ("{{ 0.123456 | number }}", "fr", "0,123456"),
        ('{{ sum | money: "," }} {{ sum | money | replace: ".", "," }}', "en", "12345,50 12345,50"),
        ("{% assign a = sum | money %}{{ a }} {{ a | plus: 1 }}", "nl", "12.345,50 12346.5"),
        (
            "{% capture a %}{{ sum | money }}{% endcapture %}{{ a }} {{ a | plus: 1 }}",
            "it",
            "12.345,50 12346.5",
        ),
        (
            '{% assign d = day | date: "%A" %}{% if d == "Wednesday" %}{{ d }}{% endif %}',
            "es",
            "miércoles",
        ),
    ],
)
def test_only_what_is_printed_follows_the_language(kind, source, language, text):
    assert kind(source, VALUES).render(VALUES, language) == text


def test_a_request_is_written_in_no_language():
    source = '{"on":"{{ day | date: "%A %B" }}","sum":"{{ sum | money }}"}'

    assert (
        BodyTemplate(source, VALUES).render(VALUES) == '{"on":"Wednesday March","sum":"12345.50"}'
    )


@pytest.mark.parametrize(
    ("language", "zone", "text"),
    [
        ("uk", "Europe/Kyiv", "середа, 6 березня 2030\u202fр., 19:30 (Київ)"),
        ("tr", "Europe/Istanbul", "6 Mart 2030 Çarşamba, 19:30 (TSİ)"),
        ("en", "Europe/Istanbul", "Wednesday, March 6, 2030, 19:30 (Istanbul)"),
        ("de", "Europe/Berlin", "Mittwoch, 6. März 2030, 19:30 (CET)"),
        ("fr", "UTC", "mercredi 6 mars 2030, 19:30 (UTC)"),
    ],
)
def test_a_moment_names_its_zone_as_the_language_does(language, zone, text):
    assert format_moment(datetime(2030, 3, 6, 19, 30, tzinfo=ZoneInfo(zone)), language) == text
