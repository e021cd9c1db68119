"""How long ago the console says that something was."""

from datetime import datetime

import pytest

from tests.support.console import watched_page

_SHOW = """(moment) => {
  document.body.innerHTML = `<local-time datetime="${moment}" data-style="ago"></local-time>`;
  return document.body.textContent;
}"""


@pytest.mark.full
def test_days_are_those_of_the_readers_calendar(browser, server):
    with watched_page(browser, server, timezone_id="Europe/Berlin") as page:
        page.clock.set_fixed_time(datetime.fromisoformat("2026-03-30T08:00+02:00"))
        page.goto("/console/gaps")
        moments = ("2026-03-29T23:00+02:00", "2026-03-29T00:30+01:00", "2026-03-28T09:00+01:00")

        hours, *days = (page.evaluate(_SHOW, each) for each in moments)

    assert (hours[:3], days) == ("9 h", ["yesterday", "2 days ago"])
