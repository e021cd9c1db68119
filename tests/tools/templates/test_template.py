import json
import re
from concurrent.futures import ThreadPoolExecutor

import pytest

from deskhand.base.errors import Invalid
from deskhand.tools.templates import RenderError, TextTemplate

# Public cases that python-liquid accepts although they are meant to fail.
LENIENT = {
    "tags, case, unexpected when token, strict2",
    "tags, comment, incomplete tags are not parsed",
}


def text(source, **values):
    return TextTemplate(source, values).render(values)


def test_the_public_liquid_cases_pass(public_data):
    cases = json.loads((public_data / "liquid/golden_liquid.json").read_text())["tests"]
    cases = [case for case in cases if not case.get("templates")]
    assert len(cases) == 1020
    assert {case["name"] for case in cases if not passes(case)} == LENIENT


def passes(case):
    values = case.get("data", {})
    # Many cases read a variable that they leave undefined on purpose.
    names = {*values, *re.findall(r"[\w-]+\??", case["template"])}
    try:
        result = TextTemplate(case["template"], names).render(values)
    except (Invalid, RenderError):
        return case.get("invalid", False)
    return result in case.get("results", [case.get("result")])


@pytest.mark.parametrize(
    ("source", "value", "expected"),
    [
        ("{{ r }}", '<"a">\n', '<"a">\n'),
        ("{{ r }}", {"a": [True, None, "ü"]}, '{"a":[true,null,"ü"]}'),
        ("{{ r }}", [{"a": 1}, {"a": 2}], '[{"a":1},{"a":2}]'),
        ("{{ r | join: ' ' }}", [{"a": None}, True], '{"a":null} true'),
        ("{{ 'is ' | append: r }} {{ r | upcase }}", {"a": True}, 'is {"a":true} {"A":TRUE}'),
        ("{{ r | map: 'a' | json }}", [{"a": "x"}, {}], '["x",null]'),
        ("{{ r.x | default: 'none' }}{{ r.x.y }}{{ r.x | date: '%Y' }}", {"x": None}, "none"),
        ("{{ r.__class__ }}{{ r.items }}{{ r['keys'] }}{{ now.year }}", {}, ""),
    ],
)
def test_values_print_as_liquid_or_json(source, value, expected):
    assert text(source, r=value) == expected


def test_names_that_the_library_reserves_can_be_used():
    source = (
        "{{ limit }} {{ r.offset }} {{ r.empty }} {{ partial }} {{ 'limit' }} "
        "{% assign cols = 1 %}{% for i in (1..5) limit: limit offset:cols %}{{ i }}{% endfor %}"
    )
    assert text(source, limit=2, r={"offset": 7, "empty": 8}, partial=9) == "2 7 8 9 limit 23"


def test_a_template_knows_which_variables_it_reads():
    source = (
        "{% assign a = a | strip %}{% assign b = 1 %}{{ b }}{% for c in d %}{{ c }}{% endfor %}"
        "{% if e %}{% assign f = 1 %}{% endif %}{{ f | append: d[g] }}"
    )
    template = TextTemplate(source, "abcdefgh")
    assert template.variables == set("adefg")
    assert not template.is_static
    assert TextTemplate('{"a": {"b": 1}}', []).is_static


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("a\n {{ order_di }}", "Line 2, column 5: .*'order_di'. Did you mean 'order_id'"),
        ("{{ zzz }}", "There are: order_id"),
        ("{% for i in order_id %}{% endfor %}{{ i }}", "no variable 'i'"),
        ("{{ order_id | upcas }}", "Line 1, column 15: .*Did you mean 'upcase'"),
        ("{{ order_id | append }}", "column 15: .*too few arguments"),
        ("{% asign a = 1 %}", "Line 1, column 4: There is no tag 'asign'. Did you mean 'assign'"),
        ("{% include 'file' %}", "no tag 'include'"),
        ("{% render 'file' %}", "no tag 'render'"),
        ("a\n{{ order_id", "Line 2, column 1: Liquid syntax error"),
        ("a\n{{ order_id | }}\nb", "Line 2, .*Liquid syntax error"),
        ("a\n{% if order_id == %}{% endif %}\nb", "Line 2, .*Liquid syntax error"),
        ("{% if order_id %}\nb", "Line 2, column 2: .*endif"),
        ("{% liquid\n echo 1\n echo nope\n%}", "Line 3, column 7"),
    ],
)
def test_mistakes_are_reported_on_saving_with_their_position(source, message):
    with pytest.raises(Invalid, match=message):
        TextTemplate(source, ["order_id"])


@pytest.mark.parametrize(
    "source",
    [
        "{{ 1 | divided_by: 0 }}",
        "{{ '/w==' | base64_decode }}",
        "{{ 'inf' | round }}",
        "{% break %}",
    ],
)
def test_a_failure_while_rendering_says_where(source):
    with pytest.raises(RenderError, match="failed at line 2"):
        text("a\n" + source)


def test_threads_can_share_a_template():
    template = TextTemplate("{% for i in (1..200) %}{% cycle n, '' %}{% endfor %}", ["n"])
    with ThreadPoolExecutor(4) as pool:
        results = list(pool.map(lambda n: template.render({"n": n}), range(20)))
    assert results == [str(n) * 100 for n in range(20)]
