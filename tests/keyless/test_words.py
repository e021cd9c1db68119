import pytest

from deskhand.keyless.words import find_codes, find_numbers, find_phones, find_verbatim


@pytest.mark.parametrize("text", ["at 20:00", "table T-20", "120", "20.5", "1,20", "20th"])
def test_part_of_a_token_is_no_quote(text):
    assert find_verbatim("20", text) is None


@pytest.mark.parametrize(
    "phone",
    ["+380501234567", "+49 170 1234567", "(030) 123-4567", "0170/1234567", "+1 (415) 555-0132",
     "+33 6 12 34 56 78", "+49 (0) 30 123456"],
)  # fmt: skip
def test_a_phone_number_is_taken_whole_and_holds_no_amount(phone):
    text = f"Call {phone}, 4 people."
    assert (find_phones(text), find_numbers(text)) == ([phone], [4])


def test_an_amount_after_a_phone_number_is_not_part_of_it():
    assert find_phones("0170 1234567 4 people") == ["0170 1234567"]


def test_codes_have_a_digit_or_are_in_capitals():
    text = "Is my blender (SN-48213) covered in SW1A 1AA with SUMMER, a1@example.com?"
    assert find_codes(text) == ["SW1A 1AA", "SN-48213", "SW1A", "1AA", "SUMMER"]


def test_numbers_come_in_digits_and_words():
    assert find_numbers("zwei for 19,90 or 0 but not 1,000") == [2, 19.9, 0]
