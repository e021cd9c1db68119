import pytest

from benchmarks.faults.run import run


@pytest.mark.full
def test_no_guarantee_breaks_in_a_short_fault_run():
    records, messages = run(seed=1, writes=100, kills=3)

    assert records.breaches == {"repeated": [], "unconsented": [], "lost": [], "unanswered": []}
    assert min(records.writes, messages) >= 100
    assert records.faults["kill -9"] == 3
    assert records.faults["kill -9 with a write in flight"] >= 2
    assert records.faults["model: repeated a write"]
    assert records.faults["model: reworded a write in doubt"]
