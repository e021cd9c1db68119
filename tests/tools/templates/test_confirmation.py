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
        ("A fee of {{ order.none }} €", "order.none"),
        ('{{ order.items | where: "fee", "1" | sum: "price" }}', "where"),
        ("{{ order.label | money }}", "money"),
    ],
)
def test_a_gap_is_never_printed_or_counted_as_zero(source, where):
    with pytest.raises(Gap) as raised:
        render(source)

    assert raised.value.where == where
