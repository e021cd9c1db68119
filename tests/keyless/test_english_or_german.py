import pytest

from deskhand.keyless.english_or_german import guess_language


@pytest.mark.parametrize(
    ("text", "language"),
    [
        ("Is SN-48213 still under warranty?", "en"),
        ("Hat SN-48213 noch Garantie?", "de"),
        ("My name is Jürgen Müller.", "en"),
        ("Was kostet der Versand?", "de"),
        ("Ich habe das Paket von The Shop nicht bekommen", "de"),
        ("DANKE!", "de"),
    ],
)
def test_common_words_show_the_language(text, language):
    assert guess_language([text], "fr") == language


@pytest.mark.parametrize("text", ["", "ok", "SN-48213", "A 113", "IT-7", "to@example.is", "Привіт"])
def test_a_text_without_a_signal_changes_nothing(text):
    assert guess_language([text], "fr") == "fr"
    assert guess_language(["Habe ich noch Garantie?", text], "en") == "de"


def test_the_newest_clear_text_wins():
    assert guess_language(["Guten Tag", "Can we speak English?", "ok"], "de") == "en"
