import pytest

from benchmarks.faults.protections import PROTECTIONS, copy_without
from benchmarks.faults.records import BREACHES
from benchmarks.faults.run import run


@pytest.mark.full
def test_no_guarantee_breaks_in_a_short_fault_run():
    records, messages = run(seed=1, writes=80, kills=3)

    assert records.breaches == {kind: [] for kind in BREACHES}
    assert min(records.writes, messages) >= 80
    assert records.faults["kill -9"] == 3
    assert records.faults["kill -9 with a write in flight"] >= 2
    assert records.faults["model: repeated a write"]
    assert records.faults["model: reworded a write in doubt"]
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
