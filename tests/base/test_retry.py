from datetime import UTC, datetime

import pytest
import time_machine

from deskhand.base import retry
from deskhand.base.errors import UpstreamError
from deskhand.base.retry import Backoff, parse_retry_after


def test_the_last_pause_is_repeated() -> None:
    assert [retry.JOB.pause(n) for n in range(8)] == [1, 2, 5, 15, 60, 300, 300, 300]


@pytest.mark.parametrize(
    ("backoff", "retry_after", "pause"),
    [
        (retry.END_TOOL, 0, 10),
        (retry.END_TOOL, 90, 90),
        (retry.END_TOOL, float("inf"), 6 * 3600),
        (retry.DOCUMENT_INGEST, None, 10),
        (retry.DOCUMENT_INGEST, 0, 0),
        (retry.DOCUMENT_INGEST, 3600, 60),
        (retry.MEDIA_DOWNLOAD, 90, 4),
    ],
)
def test_retry_after_counts_as_far_as_the_schedule_allows(
    backoff: Backoff, retry_after: float | None, pause: float
) -> None:
    assert backoff.pause(1, retry_after) == pause


def test_jitter_spreads_a_pause_within_its_share() -> None:
    pauses = {Backoff((4,), jitter=0.25).pause(0) for _ in range(100)}
    assert 3 <= min(pauses) < 4 < max(pauses) <= 5


@pytest.mark.parametrize(
    ("error", "steps"),
    [
        (UpstreamError("Down."), ["attempt", "between", "attempt", "between", "attempt"]),
        (UpstreamError("Refused.", permanent=True), ["attempt"]),
        (UpstreamError("Come back later.", retry_after=31), ["attempt"]),
    ],
)
async def test_run_gives_up_with_the_last_error(error: UpstreamError, steps: list[str]) -> None:
    taken = []

    async def attempt() -> None:
        taken.append("attempt")
        raise error

    async def between() -> None:
        taken.append("between")

    with pytest.raises(UpstreamError, match=error.message):
        await Backoff((0, 0), within=30).run(attempt, between)
    assert taken == steps


@time_machine.travel(datetime(2030, 1, 1, tzinfo=UTC), tick=False)
def test_retry_after_is_read_as_seconds_or_as_a_date() -> None:
    date = {"Retry-After": "Tue, 01 Jan 2030 00:02:00 GMT"}
    assert parse_retry_after({"Retry-After": "7"}) == 7
    assert parse_retry_after(date, allow_date=True) == 120
    assert parse_retry_after(date) is None
    for headers in ({}, {"Retry-After": "-1"}, {"Retry-After": "soon"}):
        assert parse_retry_after(headers, allow_date=True) is None
