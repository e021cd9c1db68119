"""The knowledge routes, as a test uses them."""

from tests.support.loopback import Answer
from tests.support.server import eventually


def settled(client, document):
    """Wait until a document is no longer pending, and return it."""

    def look():
        found = client.get(f"/knowledge/{document['id']}").json()
        return found["status"] != "pending" and found

    return eventually(look)


def add(client, **body):
    return settled(client, client.create("/knowledge", **body))


def upload(client, name, content, **fields):
    response = client.post("/knowledge", files={"file": (name, content)}, data=fields)
    assert response.status_code == 201, response.text
    return settled(client, response.json())


def change(client, document, **request):
    response = client.patch(f"/knowledge/{document['id']}", **request)
    assert response.status_code == 200, response.text
    return settled(client, response.json())


def refresh(client, document):
    assert client.post(f"/knowledge/{document['id']}/refresh").status_code == 202
    return settled(client, document)


def found(client, query, **more):
    """Search, and return the texts of the passages as one."""
    return " ".join(item["text"] for item in client.items("/knowledge/search", q=query, **more))


def page(text):
    return Answer(200, text.encode(), {"Content-Type": "text/plain"})


def web_page(text, title):
    html = f"<html><head><title>{title}</title></head><body><p>{text}</p></body></html>"
    return Answer(200, html.encode(), {"Content-Type": "text/html; charset=utf-8"})
