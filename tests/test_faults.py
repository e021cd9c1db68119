import pytest

from benchmarks.faults.protections import PROTECTIONS, copy_without
from benchmarks.faults.records import BREACHES
from benchmarks.faults.run import FAULTS, run


@pytest.mark.full
@pytest.mark.first
def test_no_guarantee_breaks_in_a_short_fault_run():
    records, messages = run(seed=1, writes=60, faults=dict.fromkeys(FAULTS, 1))

    assert records.breaches == {kind: [] for kind in BREACHES}
    assert min(records.writes, messages) >= 60
    for fault in ("kill -9 with a write in flight", "restore", "full disk", "clock jump"):
        assert records.faults[fault] == 1
    assert records.faults["model outage: the assistant came back by itself"]
    assert records.faults["model: repeated a write"]
    assert records.faults["customer: one yes to a list"]
    assert records.faults["rules: locked between question and yes"]


@pytest.mark.slow
@pytest.mark.parametrize("protection", PROTECTIONS)
def test_each_protection_can_still_be_removed(tmp_path, protection):
    copy = copy_without(protection, tmp_path) / "deskhand"

    for name, _, replacement in PROTECTIONS[protection][1]:
        source = (copy / name).read_text()
        assert replacement in source
        compile(source, name, "exec")
