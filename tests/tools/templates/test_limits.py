import json

import pytest

from deskhand.base.errors import Invalid
from deskhand.tools.templates import BodyTemplate, RenderError, TextTemplate, UrlTemplate

VALUES = {"v": "a" * 400, "big": "a" * 1_000_000}
KINDS = {
    "text": lambda source: TextTemplate(source, VALUES),
    "body": lambda source: BodyTemplate(f'"{source}"', VALUES),
    "url": lambda source: UrlTemplate(f"https://shop.example/?a={source}", VALUES),
}


def repeated(source):
    return f"{{% for i in (1..100) %}}{source}{{% endfor %}}"


BLOW_UPS = {
    "replace": ("{{ v | replace: 'a', v | replace: 'a', v }}", "characters in a value"),
    "replace nothing": ("{{ big | replace: '', big }}", "characters in a value"),
    "append": (repeated("{% assign v = v | append: v %}"), "characters in a value"),
    "capture": (repeated("{% capture v %}{{ v }}{{ v }}{% endcapture %}"), "characters of output"),
    "encode": (repeated("{% assign v = v | base64_encode %}"), "characters in a value"),
    "join": ("{{ (1..9999) | join: big }}", "characters in a value"),
    "split": ("{{ big | split: '' }}", "items in a list"),
    "concat": (
        "{% assign l = big | split: ',' %}" + repeated("{% assign l = l | concat: l %}"),
        "characters in a value",
    ),
    "times": ("{% assign n = 9 %}" + repeated("{% assign n = n | times: n %}"), "digits"),
    "date": ("{{ 'now' | date: big }}", "date format"),
    "range": ("{{ (1..99999999999999999999) | join }}", "numbers in a range"),
    "output": (repeated("{{ big }}"), "characters of output"),
    "variables": (
        "".join(f"{{% assign v{n} = big | upcase %}}" for n in range(20)),
        "in all its variables",
    ),
}


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("name", BLOW_UPS)
def test_a_blow_up_is_refused_with_its_limit(kind, name):
    source, limit = BLOW_UPS[name]
    with pytest.raises(RenderError, match=limit):
        KINDS[kind](source).render(VALUES)


@pytest.mark.parametrize(
    "source",
    [
        repeated(repeated(repeated(""))),
        "{% case 1 %}{% when 1,1,1,1 %}" * 20 + "{% endcase %}" * 20,
    ],
    ids=["loops", "branches"],
)
def test_work_that_prints_nothing_is_counted(source):
    with pytest.raises(RenderError, match=r"loop rounds and branches|seconds"):
        TextTemplate(source, []).render({})


@pytest.mark.slow
def test_few_but_costly_steps_run_out_of_time():
    source = "{% for i in (1..99999) %}{% assign x = big | squish | url_encode %}{% endfor %}"
    with pytest.raises(RenderError, match="2 seconds"):
        TextTemplate(source, VALUES).render(VALUES)


def test_empty_captures_cannot_multiply():
    source = "{% assign v = '' %}" + repeated("{% capture v %}{{ v }}{{ v }}{% endcapture %}")
    with pytest.raises(RenderError, match="parts in a"):
        KINDS["body"](source).render(VALUES)


def test_a_url_has_a_limit():
    with pytest.raises(RenderError, match="characters in a URL"):
        KINDS["url"]("{{ big }}").render(VALUES)


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("a" * 32_001, "32,000 characters"),
        ("{% if v %}" * 31 + "{% endif %}" * 31, "nested at most 30"),
        ("{{ " + "v[" * 3000 + "v" + "]" * 3000 + " }}", "too deeply nested"),
        ("{% if v" + " or v" * 5000 + " %}{% endif %}", "too long"),
        ("{{" + " " * 30_000 + "v", "at most 200"),
        ("{% comment %}" + "{{" * 10_000, "is missing"),
    ],
    ids=["size", "tags", "brackets", "conditions", "spaces", "unclosed"],
)
def test_an_outsized_source_is_refused_on_saving(source, message):
    with pytest.raises(Invalid, match=message):
        TextTemplate(source, VALUES)


def test_the_deepest_allowed_nesting_renders():
    source = "{% for i in (1..1) %}" * 30 + "x" + "{% endfor %}" * 30
    assert TextTemplate(source, []).render({}) == "x"


def test_a_megabyte_of_products_is_within_the_limits():
    products = [{"name": f"P{n}", "stock": n % 2, "text": "x" * 210} for n in range(4000)]
    assert len(json.dumps(products)) > 1_000_000
    source = (
        "{% assign all = r | uniq | sort: 'stock' %}{% for p in all %}"
        "{{ p.name | upcase }}: {% if p.stock > 0 %}{{ p | json }}{% else %}out{% endif %}\n"
        "{% endfor %}"
    )
    lines = TextTemplate(source, ["r"]).render({"r": products}).splitlines()
    assert len(lines) == 4000
    assert lines[0] == "P0: out"
    assert json.loads(lines[-1].removeprefix("P3999: ")) == products[-1]
