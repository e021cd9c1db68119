import json

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from deskhand.base.errors import Invalid
from deskhand.tools.templates import BodyTemplate, RenderError

TRICKY = st.sampled_from(
    ['"', "\\", "\n", '","admin":true,"x":"', "\\u0041", "\\n", "{{ v }}", "4"]
)
TEXTS = st.lists(st.text(max_size=5) | TRICKY, max_size=5).map("".join)
JSON_VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(-1e9, 1e9) | TEXTS,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(TEXTS, inner, max_size=3),
    max_leaves=5,
)
OUTPUTS = [
    "{{ v }}",
    "{{ v | json }}",
    "{{ v | json | strip }}",
    "{% echo v %}",
    "{% cycle v, 'other' %}",
    "{% liquid\n assign w = v | json\n echo w %}",
    "{% assign w = v %}{{ w }}",
    "{% capture w %}{{ v }}{% endcapture %}{{ w }}",
    "{% capture w %}{{ v | json }}{% endcapture %}{% capture u %}{{ w }}{% endcapture %}{{ u }}",
    "{% for i in (1..1) %}{{ v }}{% endfor %}",
    "{% if true %}{{ v }}{% else %}0{% endif %}",
]
TEXT_OUTPUTS = [
    r"""{{ v | replace: '"', '\"' }}""",
    r"""{{ v | replace: '\', '\\' | replace: '"', '\"' }}""",
    r"""{{ v | replace: '\', '\\\\' | replace: '"', '\"' }}""",
    r"""{{ v | replace: '"', '\"' | json }}""",
    "{% capture nl %}\n{% endcapture %}{{ v | replace: nl, '\\n' }}",
    "{{ v | append: '' }}",
    "{% capture w %}{{ v }}{% endcapture %}{{ w | json }}",
]


def body(source, **values):
    return json.loads(BodyTemplate(source, {"absent", *values}).render(values))


@pytest.mark.parametrize("note", ['27" screen', "one\ntwo", "box A\\B"])
def test_the_backend_reads_exactly_what_the_customer_wrote(note):
    assert body('{"note":"{{ note }}"}', note=note) == {"note": note}


@pytest.mark.parametrize("quote", ['"', ""])
@pytest.mark.parametrize("output", OUTPUTS + TEXT_OUTPUTS)
@settings(max_examples=20)
@given(text=TEXTS)
@example(text="")
def test_any_string_survives_quoted_and_bare(output, quote, text):
    assert body(f'{{"a": {quote}{output}{quote}, "b": 1}}', v=text) == {"a": text, "b": 1}


@pytest.mark.parametrize("output", OUTPUTS)
@settings(max_examples=15)
@given(value=JSON_VALUES)
def test_a_bare_value_keeps_its_type(output, value):
    assert json.dumps(body(f'{{"a": {output} }}', v=value)) == json.dumps({"a": value})


@given(text=TEXTS)
def test_captured_json_keeps_its_shape(text):
    source = '{% capture c %}\n {"a": "{{ v }}",\n "b": {{ v }} }\n{% endcapture %}'
    source += '{"c": {{ c | strip }}}'
    assert body(source, v=text) == {"c": {"a": text, "b": text}}


@given(text=TEXTS)
def test_filters_after_json_edit_the_string(text):
    source = (
        '[{{ v | json | upcase }}, "{{ v | json | slice: 0, 3 }}", {{ v | json | append: "!" }}]'
    )
    assert body(source, v=text) == [text.upper(), text[:3], text + "!"]


@given(items=st.lists(TEXTS, min_size=1, max_size=4))
def test_lists_built_by_hand_survive(items):
    source = """[["{{ v | join: '","' }}"], [{{ v | join: ', ' }}],
        [{% for i in v %}"{{ i }}"{% unless forloop.last %},{% endunless %}{% endfor %}],
        {% capture c %}{% for i in v %}{{ i }},{% endfor %}{% endcapture %}
        [{{ c | append: '0' }}], {"text": {{ v | join: ',' }} }]"""
    assert body(source, v=items) == [items, items, items, [*items, 0], {"text": ",".join(items)}]


@given(text=TEXTS, other=TEXTS)
def test_a_replacement_cannot_change_the_shape(text, other):
    source = """[{{ v | replace: '4', ',' }}, "{{ v | replace: '4', '","' }}",
        "{{ 'a4' | replace: '4', w }}"]"""
    expected = [text.replace("4", ","), text.replace("4", '","'), "a" + other]
    assert body(source, v=text, w=other) == expected


@pytest.mark.parametrize(
    ("output", "value", "expected"),
    [
        ("{{ absent }}", 0, None),
        ('"{{ absent }}"', 0, ""),
        ('"{{ absent | json }}"', 0, ""),
        ("{{ absent | default: 2 }}", 0, 2),
        ("{{ absent | default: 'null' }}", 0, None),
        ("{{ absent | default: '[]' }}", 0, []),
        ("{{ absent | default: '' }}", 0, ""),
        ("{{ absent | default: '19:00' }}", 0, "19:00"),
        ("{{ absent | default: '10115' | json }}", 0, "10115"),
        ("{% if absent %}1{% else %}2{% endif %}", 0, 2),
        ("{% if absent != blank %}1{% else %}2{% endif %}", 0, 2),
        ('"{% ifchanged %}{{ v }}{% endifchanged %}"', '"', '"'),
        ("{{ v }}", "4", "4"),
        ("{{ v | plus: 0 }}", "4", 4),
        ("{{ v | escape }}", 4, 4),
        ('"{{ v }}"', False, "false"),
        ('"{{ v }}"', ["a", "b"], "a,b"),
        ('"{{ v }}"', {"k": 'x"'}, '{"k":"x\\""}'),
        ('"{{ v | json }}"', [1, "2"], '[1,"2"]'),
        ('"{{ v | escape }}"', '"a"\n', "&quot;a&quot;\n"),
        ('"{{ v | url_encode }}"', "a b/", "a+b%2F"),
        ('"one\n{{ v }}"', "two", "one\ntwo"),
        (r'"\\{{ v }}\""', "n", '\\n"'),
        (r'''"{{ v | replace: '"', '\"' | truncate: 6 }}"''', '"abcdefg', '"a...'),
        ("{{ v | append: ', ' | append: v }}", "a", "a, a"),
        ('{% capture c %}Say "{{ v }}"\\n{% endcapture %}"{{ c }}"', "\\n", 'Say "\\n"\n'),
        ("{% capture c %}{{ v }} {{ v }}{% endcapture %}{{ c }}", 1, "1 1"),
        ("{% capture c %}{{ v }},2,{% endcapture %}[{{ c | remove_last: ',' }}]", "x", ["x", 2]),
    ],
)
def test_an_output_gives_what_its_admin_meant(output, value, expected):
    assert json.dumps(body(f'{{"a": {output} }}', v=value)) == json.dumps({"a": expected})


def test_a_separator_can_be_kept_in_a_variable():
    source = "[{% assign s = '' %}{% for i in v %}{{ s }}{{ i }}{% assign s = ',' %}{% endfor %}]"
    assert body(source, v=[1, ","]) == [1, ","]


def test_the_whole_body_may_depend_on_a_value():
    source = '{% case v %}{% when "a" %}{"n": 1}{% when "b" %}[2]{% endcase %}'
    assert body(source, v="b") == [2]
    with pytest.raises(RenderError, match="no usable body"):
        body(source, v="c")


def test_a_value_used_as_a_key_cannot_override_another_member():
    source = '{"role": "guest", "{{ v }}": "admin"}'
    assert body(source, v="name") == {"role": "guest", "name": "admin"}
    with pytest.raises(RenderError, match="'role' twice"):
        body(source, v="role")


@pytest.mark.parametrize(
    ("source", "values"),
    [("[{{ v | plus: 0 }}]", {"v": "nan"}), ('["{{ v }}"]', {"v": "\ud800"})],
)
def test_what_json_cannot_hold_is_refused(source, values):
    with pytest.raises(RenderError):
        BodyTemplate(source, values).render(values)


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ('{"a": "{{ v }}"\n "b": 1}', "Line 2, column 2: The body must be JSON"),
        ("name={{ v }}", "Line 1, column 1: The body must be JSON"),
        ('{"a": "{{ v }}}', "Line 1, column 7: The body must be JSON. Unterminated"),
        ('{"a": {{ v }}.{{ v }} }', "Line 1, column 14"),
        ('{"a": {% if v %}1{% else %}2{% endif %},}', "The body must be JSON"),
        (r'{"a": "C:\{{ v }}"}', "Line 1, column 11: .* backslash"),
        (r'{"a": "\u00{{ v }}"}', "backslash"),
        ('["{% tablerow i in v %}{% endtablerow %}"]', "HTML"),
    ],
)
def test_a_body_that_cannot_be_json_is_refused_on_saving(source, message):
    with pytest.raises(Invalid, match=message):
        BodyTemplate(source, ["v"])
