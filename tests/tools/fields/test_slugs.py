import pytest
from hypothesis import given
from hypothesis import strategies as st

from deskhand.tools.fields.slugs import make_slug, validate_slug


@pytest.mark.parametrize(
    ("title", "slug"),
    [
        ("Garantieprüfung", "custom_garantieprufung"),
        ("Garantiepru\u0308fung", "custom_garantieprufung"),
        ("Größe ändern", "custom_grosse_andern"),
        ("Order-Status Lookup", "custom_order-status_lookup"),
        ("Café & Co.", "custom_cafe_co"),
        ("a __ b", "custom_a_b"),
        ("Заказ API", "custom_zakaz_api"),
        ("???", "custom_tool"),
    ],
)
def test_a_slug_follows_captains_rule_and_spells_out_other_scripts(title, slug):
    assert make_slug(title) == slug


@given(st.text(min_size=1, max_size=55))
def test_any_title_gives_valid_and_distinct_slugs(title):
    first = validate_slug(make_slug(title))
    assert validate_slug(make_slug(title, {first})) != first
