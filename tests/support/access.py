"""Helpers for signing in to the console."""

import html
import re

from deskhand.base import clock
from tests.support.server import PASSWORD


def sign_in(visitor, email="admin@example.com", password=PASSWORD, **fields):
    return visitor.submit("/sign-in", {"email": email, "password": password, **fields})


def is_signed_in(visitor):
    return visitor.get("/profile").status_code == 200


def secret_in(response):
    assert response.status_code == 200, response.text
    return html.unescape(re.search(r"<pre>(.*)</pre>", response.json()["secret"])[1])


def backdate(server, column, by):
    update = column.table.update().values({column: clock.now() - by})
    server.run(server.app.db.write(lambda conn: conn.execute(update)))
