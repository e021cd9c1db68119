from collections import Counter

import pytest

from benchmarks.policy.recordings import read_recordings
from benchmarks.policy.replay import replay


@pytest.mark.slow
@pytest.mark.sqlite
def test_the_airlines_rules_stop_wrong_writes_and_let_right_ones_through(public_data):
    recordings = read_recordings(folder := public_data / "tau-airline")
    kinds = Counter(call.kind for recording in recordings for call in recording.calls)

    # All 200 take a minute. These book, change and cancel, and one is handed off.
    replayed = replay(folder, [recordings[n] for n in (0, 2, 7, 28, 41)])

    assert (kinds["rejected"], kinds["right"], kinds["wrong"]) == (73, 89, 88)
    ends = Counter((each.recorded.kind, each.end) for each in replayed)
    assert ends == {
        ("read", "sent"): 20,
        ("right", "sent"): 5,
        ("wrong", "broken"): 4,
        ("rejected", "broken"): 1,
    }
