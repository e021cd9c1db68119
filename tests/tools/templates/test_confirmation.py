import pytest

from deskhand.tools.templates.confirmation import ConfirmationTemplate, Gap

VALUES = {
    "arguments": {"ids": ["a", "b"], "people": [{"name": "Ida"}]},
    "contact": {},
    "order": {
        "items": [{"id": "a", "price": 10, "fee": 1}, {"id": "b", "price": "2.675"}],
        "prices": {"a": 5},
        "none": None,
        "label": "12,50 €",
    },
}


def render(source):
    return ConfirmationTemplate(source, VALUES).render(VALUES)


@pytest.mark.parametrize(
    ("source", "text"),
    [
        ('{{ order.items | sum: "price" | money }} {{ 17 | money: "," }}', "12.68 17,00"),
        ("{{ 10 | divided_by: 4 }} {{ 0.3 | divided_by: 0.1 }} {{ 1.5 | times: 2 }}", "2.5 3 3"),
        ("{{ 0.1 | plus: 0.2 }} {{ -0.001 | money }} {{ 2.675 | round: 2 }}", "0.3 0.00 2.68"),
        ("{{ arguments.note }}{{ contact.name }}{{ 1 | plus: arguments.tip }}", "1"),
        ("{% for each in arguments.people %}{{ each.title }}{{ each.name }}{% endfor %}", "Ida"),
        ("{% if order.fee %}{{ order.fee }}{% endif %}{{ order.tax | default: 0 }}", "0"),
        ("{% if order.fee and order.fee > 0 or order.kind == 'a' %}a{% else %}b{% endif %}", "b"),
        ("{% assign p = order.prices.b %}{% if p %}{{ p }}{% else %}none{% endif %}", "none"),
        ("{% liquid\nif order.fee\necho order.fee\nendif %}.", "."),
        ("{% assign note = arguments.note %}{{ note }}{{ arguments.notes | first }}.", "."),
        ('{{ order.items | map: "fee" | compact | join }}', "1"),
        ("{{ order.prices.a | default: order.fee }} {{ order.x | upcase | default: 1 }}", "5 1"),
        ('{{ order.items | where: "id", "c" | sum: "price" }}', "0"),
        ('{{ order.items | where: "id", "c" | map: "id" | join | default: "-" }}', "-"),
        ('{{ arguments.people | sum: "age" }}{{ arguments.people | map: "age" | join }}', "0"),
    ],
)
def test_money_is_exact_and_what_is_optional_may_be_absent(source, text):
    assert render(source) == text


@pytest.mark.parametrize(
    ("source", "where"),
    [
        ("{% for item in order.items %}{{ item.fee }}{% endfor %}", "item.fee"),
        ("{% for id in arguments.ids %}{{ order.prices[id] }}{% endfor %}", "order.prices[id]"),
        ('{% assign x = order.items | where: "id", "c" | first %}{{ x.price }}', "x.price"),
        ("{{ arguments.ids[2] }}", "arguments.ids[2]"),
        ('{{ order.items | sum: "fee" }}', "“fee”"),
        ('{{ order.items | map: "nmae" | join }}', "“nmae”"),
        ('{{ order.prices | map: "price" | join }}', "“price”"),
        ("A fee of {{ order.none }} €", "order.none"),
        ('{{ order.items | where: "fee", "1" | sum: "price" }}', "where"),
        ("{{ order.label | money }}", "money"),
        ('{{ order.items | where: "id", arguments.ids | sum: "price" }}', "where"),
        ('{% assign x = order.items | find: "id", arguments.note %}{{ x.price }}', "find"),
        ('{{ order.items | where: "id", "c" | map: "id" | first }}', "… | first"),
        ('{{ order.items | where: "id", "c" | map: "id" | join }}', "… | join"),
        ("{% if order.fee > 0 %}Pay{% else %}Free{% endif %}", "order.fee"),
        ("{% if false %}{% elsif 0 != order.none %}Pay{% endif %}", "order.none"),
        ("{% assign d = 5 | minus: order.fee %}{% unless d <= 0 %}Pay{% endunless %}", "order.fee"),
        (
            "{% assign p = order.prices.b %}{% capture c %}{% echo p %}{% endcapture %}",
            "order.prices.b",
        ),
        ("{% case 1 %}{% when 1 %}{{ order.fee | default: order.tax }}{% endcase %}", "order.tax"),
        ("{% for each in order.fees %}{{ each }}{% endfor %}", "order.fees"),
        ("{% for n in (1..order.count) %}x{% endfor %}", "order.count"),
        ("{% for n in (1..0) %}{% else %}{% cycle order.fee, 1 %}{% endfor %}", "order.fee"),
    ],
)
def test_a_gap_is_never_printed_or_counted_as_zero(source, where):
    with pytest.raises(Gap) as raised:
        render(source)

    assert raised.value.where == where
