import pytest

from deskhand.llm.local.process import model_threads


@pytest.mark.parametrize("quota", ["150000 100000", "20000 100000"])
def test_a_containers_share_limits_the_threads(tmp_path, quota):
    (tmp_path / "cpu.max").write_text(quota)
    assert model_threads(tmp_path) == 1


def test_an_unlimited_container_uses_the_machines_cpus(tmp_path):
    (tmp_path / "cpu.max").write_text("max 100000\n")
    assert model_threads(tmp_path) == model_threads(tmp_path / "absent")
