import pytest

from deskhand.channels.twilio_voice.speech import speakable_markdown, speakable_so_far


@pytest.mark.parametrize(
    ("markdown", "spoken"),
    [
        ("It has **shipped**, _today_! 🎉👍🏽", "It has shipped, today!"),
        ("## Hours\n\n- Monday: 9-17\n* `Friday`\n\n---\nBye", "Hours. Monday: 9-17. Friday. Bye"),
        ("See [our terms](https://a.example/x_(y)_z) now.", "See our terms now."),
        (
            "Go to https://a.example/a?b=1 or www.b.com",
            "Go to a.example/a?b=1 or www.b.com",
        ),
        (f"Pay at https://a.example/{'x' * 60}. Thanks", "Pay at a.example. Thanks"),
        ("- 20 EUR\n+ 5 EUR\n> 5 kg\n5 * 3 \u2796 1", "- 20 EUR. + 5 EUR. > 5 kg. 5 * 3 \u2796 1"),
        ("Plans:\n- $20 for basic\n- $30 for pro\nOK", "Plans: $20 for basic. $30 for pro. OK"),
        ("- 2 x Kettle\n\n- Tea", "2 x Kettle. Tea"),
        ("* **30 days** to return\n* 2 kettles", "30 days to return. 2 kettles"),
        ("- $20 for the voucher", "- $20 for the voucher"),
        ("It was $90.\n- $20 for A\n- $5 for B", "It was $90. - $20 for A. - $5 for B"),
        ("- $20 for A\n- $5 for B\nTotal: $65", "- $20 for A. - $5 for B. Total: $65"),
        ("- Rp 20.000\n- eur 20\n- 5 degrees", "- Rp 20.000. - eur 20. - 5 degrees"),
        ("| A | B |\n|---|:-:|\n| 1 | 2 |", "A, B. 1, 2"),
        ("```json\nx\n```\nDone", "x. Done"),
        ("2*3 is **6**, a < b, -5 °C, #7, a_b@c.de", "2*3 is 6, a < b, -5 °C, #7, a_b@c.de"),
        ("Größe 4,50 €.\n1. One\n2. ~~Two~~", "Größe 4,50 €. 1. One. 2. Two"),
        ('Hi <break time="9s"/>', 'Hi < break time="9s"/>'),
    ],
)
def test_text_is_spoken_the_same_wherever_the_stream_is_cut(markdown, spoken):
    assert speakable_markdown(markdown) == spoken
    for end in range(len(markdown)):
        assert spoken.startswith(speakable_so_far(markdown[:end])), markdown[:end]
