"""The tool editor's form, as a browser would send it."""

from html.parser import HTMLParser

from deskhand.tools.interface import Attempt, Result
from deskhand.tools.traces import record_call


class _Form(HTMLParser):
    def __init__(self):
        super().__init__()
        self.fields, self._open, self._in_template = {"row": []}, None, False

    def handle_starttag(self, tag, attributes):
        given = dict(attributes)
        name = given.get("name")
        self._in_template |= tag == "template"
        if self._in_template:
            return
        if tag == "input" and "data-member" in given:
            self.fields.setdefault(name, []).append(given["value"])
        elif tag == "input" and (given.get("type") != "checkbox" or "checked" in given):
            self.fields[name] = given["value"]
        elif tag in ("select", "textarea"):
            self._open = tag, name
        elif tag == "option" and ("selected" in given or self._open[1] not in self.fields):
            self.fields[self._open[1]] = given["value"]

    def handle_data(self, data):
        if self._open and self._open[0] == "textarea":
            self.fields[self._open[1]] = data.removeprefix("\n")

    def handle_endtag(self, tag):
        self._in_template &= tag != "template"
        if tag in ("select", "textarea"):
            self._open = None


def fields_in(html):
    form = _Form()
    form.feed(html)
    return form.fields


def add_calls(server, conversation_id, tool, outcome="ok", ms=10, times=1):
    """Store calls of a tool. `conversation_id` is the row's id, or None for a connection test."""
    request = {"method": "GET", "url": "https://api.example.com/", "headers": {}, "body": None}
    result = Result(outcome, "seen", attempts=(Attempt(request, None, None, ms),))
    where = {"account_id": server.account_id, "conversation_id": conversation_id, "call_seq": None}

    def add(conn):
        for _ in range(times):
            record_call(conn, **where, tool=tool, arguments={}, result=result)

    server.run(server.app.db.write(add))
