import threading

import pytest

from tests.support.knowledge import page
from tests.support.loopback import Answer
from tests.support.server import PATIENCE


@pytest.fixture
def site(backend):
    """The answer for each path. The sitemap lists them all."""
    pages = {}

    def answer(request):
        if request.path != "/sitemap.xml":
            return pages.get(request.path, Answer(404))
        listed = "".join(f"<url><loc>{backend.url}{path}</loc></url>" for path in pages)
        xml = f'<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">{listed}</urlset>'
        return Answer(200, xml.encode(), {"Content-Type": "application/xml"})

    backend.answer = answer
    return pages


@pytest.fixture
def gate(backend):
    """The backend answers only once this is set."""
    opened = threading.Event()
    backend.answer = lambda _: opened.wait(PATIENCE) and page("Parking is slow.")
    yield opened
    opened.set()
