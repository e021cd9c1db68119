"""The crawler that walks the console waits for each form, and tells English from German."""

import pytest

from tests.support.crawler import Crawler, is_english
from tests.support.scripted import says


@pytest.mark.full
def test_the_crawler_waits_for_a_form_that_is_gone_before_its_answer(page, admin, model):
    page.add_init_script("""
      const read = Response.prototype.json;
      Response.prototype.json = async function () {
        while (document.getElementById("erased")) await new Promise(requestAnimationFrame);
        await new Promise((resolve) => setTimeout(resolve, 500));
        return read.call(this);
      };
    """)
    model.always(says("Sehr gern."))
    chat = admin.chat()
    chat.send("Hallo")
    Crawler(page).open(f"/inbox/{chat.id}").submit("/contacts/{id}/erase")
    assert page.url.endswith("/console/inbox")


@pytest.mark.parametrize(
    ("text", "english"),
    [
        ("Save", True),
        ("Fehler: the file is damaged.", True),
        ("Status", False),
        ("Das Tool will so in die Liste.", False),
    ],
)
def test_english_is_told_from_german(text, english):
    assert is_english(text) is english
