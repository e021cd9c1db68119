"""The console's scenarios, as a test uses them."""

import html
import re

from tests.support.server import eventually


def went_to(response):
    assert response.status_code == 200, response.text
    return response.json()["location"].removeprefix("/console").partition("?")[0]


def add(console, source):
    return went_to(console.submit("/scenarios", {"source": source}))


def recorded(console, chat):
    return console.text(went_to(console.submit(f"/scenarios/record/{chat.id}")) + "/download")


def finished(console, path):
    return eventually(lambda: "data-running" not in (page := console.text(path)) and page)


def run_all(console):
    return finished(console, went_to(console.submit("/scenarios/runs")))


def words(page):
    content = re.sub(r"</?(ins|del)>", "", re.search(r"<main.*</main>", page, re.S)[0])
    return " ".join(html.unescape(re.sub(r"<[^>]+>", " ", content)).split())


def environment(server, backend, model):
    """Return the variables for a command that works on the server's installation."""
    own = {"DESKHAND_MODEL": "scripted", "DESKHAND_MODEL_URL": model.url}
    return server.env | own | {"DESKHAND_ALLOW_HOSTS": backend.host}


def accept(console, page):
    """Press the first button of a run's page that accepts changes."""
    form = re.search(r'action="/console([^"]+/accept)".*?name="results" value="(.*?)"', page, re.S)
    return console.submit(form[1], {"results": form[2]})
