import pytest
from hypothesis import given
from hypothesis import strategies as st

from deskhand.channels.rendering import (
    Styled,
    split,
    utf8_bytes,
    utf16_units,
    with_marks,
    with_spans,
)


@pytest.mark.parametrize(
    ("markdown", "text"),
    [
        ("**Hi** <order id> & a_b_c 2*3*4", "*Hi* <order id> & a_b_c 2*3*4"),
        ("# Plan\n3. one\n4. two\n   - deep", "*Plan*\n\n3. one\n4. two\n  • deep"),
        ("| a | b |\n|---|---|\n| 1 | |", "a | b\n1 | "),
        ("[Shop](https://a.example) or a.com", "Shop (https://a.example) or a.com"),
        ("```\nx < y\n```", "x < y"),
    ],
)
def test_markdown_becomes_a_dialect_and_loses_nothing(markdown, text):
    assert with_marks(markdown, {"bold": "*"}).text == text


def test_a_span_that_is_cut_goes_on_in_the_next_piece():
    pieces = list(split(with_spans("a **bbb ccc** d"), 7, len))

    assert [[p.text[s.start : s.end] for s in p.spans] for p in pieces] == [["bbb "], ["ccc"]]


@given(st.text(), st.integers(4, 30), st.sampled_from([len, utf8_bytes, utf16_units]))
def test_pieces_fit_and_no_character_is_lost(text, limit, size):
    pieces = [piece.text for piece in split(Styled(text), limit, size)]

    assert all(size(piece) <= limit and piece.strip() for piece in pieces)
    assert "".join("".join(pieces).split()) == "".join(text.split())
