import pytest

from deskhand.base.errors import CallerError
from deskhand.scenarios.loader import find_scenarios, read_scenarios

ONE = "name: One\nconversation:\n  - customer: Hello\n"


def test_a_folder_gives_each_scenario_file_once_and_nothing_else(tmp_path):
    for name, text in {
        "a.YAML": ONE,
        "deep/b.yml": ONE,
        "deskhand.yaml": "version: 1\ntools: []\n",
        ".github/ci.yml": "on: push\n",
        "notes.txt": "{",
    }.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text)
    found = find_scenarios([tmp_path, tmp_path / "deep" / ".." / "a.YAML"])
    assert [each.path.name for each in found] == ["a.YAML", "b.yml"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (ONE + "    expect:\n      contain: x\n", "line 5, conversation[0].expect.contain: There"),
        (ONE + "    expect: {lacks: ' '}\n", "line 4, conversation[0].expect.lacks[0]: Give some"),
        (ONE + "    expect: {language: German}\n", "'en', 'de'"),
        (ONE + "now: 2026\n", "line 4, now: Give a date"),
        (ONE + "now: 01/02/2026\n", "in this form: 2026-10-24 18:30"),
        (ONE + "now: 0001-01-01\n", "line 4, now: Give a year"),
        ("version: 1\nscenarios:\n  - name: A\n", "line 3, scenarios[0].conversation: This is req"),
        ("name: [\n", "a.yaml: This is not valid YAML: line 2"),
        ("", "a.yaml, line 1: Give one scenario"),
        ("version: 1\ntools: []\n", "There are no scenarios in"),
        pytest.param("#" * 6_000_000, "at most 5 MB", id="huge"),
    ],
)
def test_a_mistake_is_named_with_its_place(tmp_path, text, message):
    (tmp_path / "a.yaml").write_text(text)
    with pytest.raises(CallerError) as refusal:
        find_scenarios([tmp_path])
    assert message in refusal.value.explanation


def test_the_variables_of_a_single_scenario_also_serve_its_configuration():
    long = "x" * 20_000
    text = f"name: A\nconversation: [customer: Hi]\nvariables: {{id: 7, vip: true, TEXT: {long}}}"
    file = read_scenarios(text.encode(), "a.yaml")
    assert file.scenarios[0].variables == {"id": 7, "vip": True}
    assert file.variables == {"id": "7", "TEXT": long}
