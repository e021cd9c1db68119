from hypothesis import given
from hypothesis import strategies as st

from deskhand.knowledge.index.chunking import TokenBudget, chunk_sections
from deskhand.knowledge.readers.interface import Section

RULER = TokenBudget(60, len)
TEXTS = st.lists(st.sampled_from(["word", " ", ". ", "\n", "\n\n", "退货。", "x" * 70])).map(
    "".join
)


@given(TEXTS.filter(str.strip), TEXTS)
def test_chunks_fit_the_window_and_lose_nothing(text, heading):
    chunks = list(chunk_sections("Title", [Section(text, (heading,))], RULER))
    assert "".join(chunk.text for chunk in chunks).split() == text.split()
    assert all(len(chunk.passage) <= RULER.window for chunk in chunks)


def test_cuts_fall_between_sentences_and_not_after_abbreviations():
    sentences = ["Wir öffnen z. B. am 3. Mai wieder. ", "Bis dahin ruht der ganze Versand."]
    assert [c.text for c in chunk_sections("", [Section("".join(sentences))], RULER)] == sentences


def test_a_passage_is_embedded_under_its_headings():
    [chunk] = chunk_sections("Help", [Section("Two days.", ("Delivery",)), Section(" ")], RULER)
    assert chunk.passage == "Help\nDelivery\nTwo days."


def test_padding_makes_no_blank_chunks():
    [chunk] = chunk_sections("", [Section(f"Tea{' ' * 500}3 euros")], RULER)
    assert chunk.passage == "Tea 3 euros"


def test_a_row_is_a_chunk_of_its_own_and_is_never_cut():
    rows = ["Size: S | Price: 3\n\n", f"Size: M | Note: {'Fine. ' * 30}| Price: 4\n\n"]
    chunks = list(chunk_sections("", [Section("".join(["Tea.\n\n", *rows, "Ask us."]))], RULER))
    assert [chunk.text for chunk in chunks] == ["Tea.\n\n", *rows, "Ask us."]
    assert chunks[2].passage == rows[1][: RULER.window].strip()


def test_an_address_is_not_embedded_and_takes_no_room():
    text = f"Fill in [this form](https://shop.example/{'a' * 200})."
    [chunk] = chunk_sections("", [Section(text)], RULER)
    assert (chunk.text, chunk.passage) == (text, "Fill in this form.")
