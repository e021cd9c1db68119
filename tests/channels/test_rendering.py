import pytest
from hypothesis import given
from hypothesis import strategies as st

from deskhand.channels.interface import Outgoing
from deskhand.channels.rendering import (
    StyledText,
    parse_markdown,
    split,
    to_plain_text,
    utf8_bytes,
    utf16_units,
)
from deskhand.channels.whatsapp.adapter import WhatsAppAdapter


@pytest.mark.parametrize(
    ("markdown", "text"),
    [
        ("**Hi** <order id> & a_b_c 2*3*4", "*Hi* <order id> & a_b_c 2*3*4"),
        ("# Plan\n3. one\n4. two\n   - deep", "*Plan*\n3. one\n4. two\n  • deep"),
        ("| a | b |\n|---|---|\n| 1 | |", "a | b\n1 |"),
        ("[Shop](https://a.example) or a.com", "Shop (https://a.example) or a.com"),
        ("```\nx < y\n```", "```x < y```"),
        ("# A **b** _c_\n- 20\n+ 5", "*A b _c_*\n\u2060- 20\n+ 5"),
    ],
)
def test_markdown_becomes_a_dialect_and_loses_nothing(markdown, text):
    assert [part.text for part in WhatsAppAdapter.text_format.render(Outgoing(markdown, True))] == [
        text
    ]


def test_marks_are_closed_in_each_piece_and_count_towards_its_limit():
    pieces = [
        part.text
        for part in WhatsAppAdapter.text_format.render(Outgoing(f"**{'a `b` ' * 1500}c**", True))
    ]

    assert all(piece[0] == piece[-1] == "*" and len(piece) <= 4096 for piece in pieces)
    assert "".join(pieces).count("`b`") == 1500


def test_a_price_that_is_struck_out_does_not_become_a_second_price():
    assert to_plain_text(parse_markdown("~~20 €~~ **15 €**")) == "~~20 €~~ 15 €"


@pytest.mark.parametrize(
    "whole", ["- 1 250,50 EUR", "3. Januar", "https://a.example/12345678", "共12345.50元"]
)
def test_a_cut_leaves_a_number_or_an_address_whole(whole):
    for length in range(1, 30):
        text = (
            f"{'ab ' * length}{whole} and so on" if whole.isascii() else f"{'订' * length}{whole}"
        )

        assert any(
            whole.strip("共元") in piece.text for piece in split(StyledText(text), 30, len)
        ), text


def test_a_span_that_is_cut_goes_on_in_the_next_piece():
    pieces = list(split(parse_markdown("a **bbb ccc** d"), 7, len))

    assert [[p.text[s.start : s.end] for s in p.spans] for p in pieces] == [["bbb "], ["ccc"]]


@given(st.text(), st.integers(4, 30), st.sampled_from([len, utf8_bytes, utf16_units]))
def test_pieces_fit_and_no_character_is_lost(text, limit, size):
    pieces = [piece.text for piece in split(StyledText(text), limit, size)]

    assert all(size(piece) <= limit and piece.strip() for piece in pieces)
    assert "".join("".join(pieces).split()) == "".join(text.split())
