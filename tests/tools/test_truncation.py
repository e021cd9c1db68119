import json

from hypothesis import given
from hypothesis import strategies as st

from deskhand.tools.truncation import truncate_json, truncate_text

values = st.recursive(
    st.none() | st.integers() | st.text().map(lambda text: text * 50),
    lambda inner: st.lists(inner).map(lambda items: items * 3) | st.dictionaries(st.text(), inner),
    max_leaves=20,
)


@given(values)
def test_any_value_fits_the_budget_and_is_whole_or_says_that_it_is_not(value):
    text = truncate_json(value, 500)
    assert len(text) <= 500
    assert "left out]" in text or json.loads(text) == value


def test_an_object_used_as_a_list_is_cut_like_one():
    stock = {"stock": {f"sku-{n}": n for n in range(5000)}, "as_of": "today"}
    shown = json.loads(truncate_json(stock, 1000).splitlines()[0])
    assert shown["as_of"] == "today"
    assert "of 5,000 fields left out" in shown["stock"]["..."]


def test_text_is_cut_at_the_end_of_a_line():
    *lines, note = truncate_text("price 1999 EUR\n" * 1000, 1000).splitlines()
    assert set(lines) == {"price 1999 EUR"}
    assert note.endswith("more characters left out]")
