"""The browser tests' own way to close a page."""

import time

import pytest

from tests.support.console import open_page
from tests.support.loopback import Answer

# The listener keeps Chromium from simply ending the page's process.
PAGE = b"<script>addEventListener('beforeunload', () => {})</script>"
RELOAD_WHILE_BUSY = """() => {
  location.reload();
  setTimeout(() => { for (const end = Date.now() + 500; Date.now() < end; ); }, 20);
}"""


@pytest.mark.full
def test_a_page_closes_while_the_next_one_takes_its_place(browser, backend):
    def slowly(_request):
        time.sleep(0.05)
        return Answer(body=PAGE, headers={"Content-Type": "text/html"})

    backend.answer = slowly
    with open_page(browser) as page:
        page.goto(backend.url)
        page.evaluate(RELOAD_WHILE_BUSY)
        time.sleep(0.25)  # the next page has come, and waits for the busy one

    assert page.is_closed()
    assert not browser.contexts
