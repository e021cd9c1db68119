import pytest

from deskhand.base.errors import Invalid
from deskhand.base.yamltext import parse_yaml, parse_yaml_with_lines

BLOW_UP = "a0: &a0 [x]\n" + "".join(
    f"a{n + 1}: &a{n + 1} [{', '.join([f'*a{n}'] * 9)}]\n" for n in range(20)
)


def test_values_are_those_of_json():
    text = "\ufeffon: no\r\n200: [2026-01-01, 01067, 1.5, '2', ~, true]\r\nb: {<<: {c: 1}}"
    expected = {"on": "no", "200": ["2026-01-01", "01067", 1.5, "2", None, True], "b": {"c": 1}}
    assert parse_yaml(text.encode()) == expected


def test_a_path_has_its_line_or_that_of_its_parent():
    document = parse_yaml_with_lines(b"a:\n  - b: 1\n  - b: 2\n    c: 3\n")
    assert [document.line_of("a", 1, key) for key in "cd"] == [4, 3]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (BLOW_UP, "aliases repeat"),
        ("[" * 70 + "]" * 70, "nested deeper"),
        ("a: &a [*a]", "finished anchor"),
        ("a: 1\na: 2", "line 2: the key"),
        ("a: 1\n---\nb: 2", "one document"),
        ("a: 1\nb: c: d", "line 2"),
    ],
    ids=range(6),
)
def test_what_cannot_be_read_is_refused_with_the_cause(text, cause):
    with pytest.raises(Invalid, match=cause):
        parse_yaml(text.encode())
