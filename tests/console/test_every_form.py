"""Every form of the console, filled in and sent in a German browser.

The crawl finds the forms. One that no step below has sent fails the test, and so does a field for
which its step has no value. All data is German, so that any English on a page is the console's.
"""

import re
from importlib.resources import files
from types import SimpleNamespace

import pytest
from playwright.sync_api import expect

from deskhand.accounts.passwords import issue_reset_link
from deskhand.channels.registry import KINDS
from deskhand.console.root import create_console
from tests.channels.telegram.fake import TOKEN as BOT_TOKEN
from tests.support.access import is_signed_in, sign_in
from tests.support.console import Console, watched_page
from tests.support.crawler import KEEP, Crawler
from tests.support.loopback import Answer, json_answer
from tests.support.mcp_shop import TOKEN, McpShop
from tests.support.process import ServerProcess
from tests.support.scripted import call, calls, says
from tests.support.server import PASSWORD, eventually
from tests.support.shop import Gate

PICTURE = (files("deskhand.demo") / "documents" / "map.png").read_bytes()
OK = json_answer({"zustand": "gebucht"})


@pytest.fixture
def shop():
    with McpShop() as running:
        yield running


@pytest.fixture
def server_settings(shop, backend, mailbox):
    return {"allow_hosts": f"{shop.host},{backend.host}", **mailbox.settings}


def text_file(name, text):
    return {"name": name, "mimeType": "text/plain", "buffer": text.encode()}


def first_start(c, w):
    env = {"DESKHAND_DATA_DIR": w.tmp_path / "new", "DESKHAND_MODEL": "m"}
    with ServerProcess(env | {"DESKHAND_MODEL_URL": w.model.url}) as fresh:
        c.open(fresh.wait_for(r"http\S+/console/setup/\S+")[0])
        person = {"name": "Ida", "email": "ida@example.com", "password": PASSWORD}
        c.submit("/setup/{id}", {"account": "Laden", **person})
        expect(c.page.locator(".brand")).to_have_text("Laden")
        c.page.goto("about:blank")
    c.open("/sign-in").refuse("/sign-in", {"email": "admin@example.com", "password": "falsch"})
    c.submit("/sign-in", {"email": "admin@example.com", "password": PASSWORD})
    assert c.page.url.endswith("/overview")


def tools(c, w):
    usual = {
        "description": "Bucht einen Tisch, wenn ein Gast reservieren möchte.",
        "trigger": "model",
        "enabled": True,
        "http_method": "POST",
        "endpoint_url": f"{w.backend.url}/tische",
        "request_template": "",
        "body_format": "form",
        "auth_type": "api_key",
        "auth_config.name": "X-Key",
        "auth_config.key": "geheim-1234",
        "auth_config.location": "query",
        "response_template": "Zustand: {{ response.zustand }}",
        "read_only|idempotent|requires_verified": False,
        "approval": "staff",
        "approval_minutes": "90",
        "receipt_template": "Gebucht.",
        "max_calls": "9",
        "confirmation_template": "Ein Tisch für {{ arguments.personen }}",
        "label": "Tischbuchung",
        r"(parameter|value)_labels\..*": "Gäste",
        "slug": "buchen",
        "timeout_seconds": "20",
        "secret": "unterschrift",
        "headers": "X-Version: 2",
        "send_context|send_arguments": True,
        "send_chat_id": "false",
    }
    row = {
        r"[\w:]+\.name": "personen",
        r"[\w:]+\.kind": "integer",
        r"[\w:]+\.choices": "2, 4",
        r"[\w:]+\.description": "Wie viele kommen",
        r"[\w:]+\.required": True,
        r"[\w:]+\.place\.in": "body",
        r"[\w:]+\.place\.name": "anzahl",
        r"[\w:]+\.place\.style": "form",
        r"[\w:]+\.place\.explode": "false",
        r"[\w:]+\.place\.whole": False,
        r"filler\..*": KEEP,
    }
    c.open("/tools/new").refuse("/tools", {"title": "x", "description": "x", "endpoint_url": "{{"})
    c.page.get_by_role("button", name="Parameter hinzufügen").click()
    c.page.get_by_role("button", name="JSON Schema").click()
    c.page.get_by_role("button", name="Tabelle").click()
    c.page.get_by_role("button", name="Parameter hinzufügen").click()
    c.submit("/tools", {"title": "Tisch", **usual, **row})
    assert w.get("/tools/1")["placement"]["personen"]["name"] == "anzahl"

    c.page.locator("[name='sample.personen']").wait_for()
    c.submit("bench", {"sample.personen": "2"})
    c.submit("bench", {"sample.personen": KEEP}, button="[name=confirmed]")
    assert w.backend.requests[-1].body == b"anzahl=2"

    c.page.get_by_role("button", name="Regel hinzufügen").click()
    c.page.get_by_role("button", name="Variable hinzufügen").click()
    for switch in c.page.locator("#rules").get_by_role("button", name="CEL").all():
        switch.click()
    rules = {
        r"rules:.*\.require": "arguments.personen <= 4",
        r"rules:.*\.otherwise": "refuse",
        r"rules:.*\.message": "Höchstens vier.",
        r"remember:.*\.value": "response.zustand",
        r"remember:.*\.name": "zustand",
        "success_when": "status == 200",
    }
    filled = c.submit("/tools/{id}", {"title": "Tisch buchen", **usual, **rules, **row})
    c.shows("/tools/{id}", filled)
    assert w.get("/tools/1")["remember"] == {"zustand": "response.zustand"}
    c.submit("bench", {"sample.personen": "2"})
    c.submit("/tools/{id}/duplicate")
    assert w.get("/tools/2")["enabled"] is False
    c.open("/tools").submit("/tools/{id}/enabled", {"enabled": True}, nth=1)
    assert w.get("/tools/2")["enabled"] is True
    c.open("/tools/2/history").submit("/tools/{id}/history/{id}/restore")
    assert w.get("/tools/2")["enabled"] is False


def imports_and_mcp(c, w):
    nothing = {"file|base_url": KEEP}
    c.data |= {"Sends GET /garantie to", "For example:"}  # descriptions, written for the model
    c.open("/imports").refuse("source", {"text": "{"})
    c.submit("source", {"text": f"curl '{w.backend.url}/garantie?nummer=01067'", **nothing})
    c.submit("choice", {"only": True})
    assert "/garantie" in w.get("/tools/3")["endpoint_url"]

    w.shop.redefine("Findet eine Bestellung.")
    for name in ("book", "photo", "odd"):
        w.shop.mcp.remove_tool(name)
    server = {"endpoint_url": w.shop.access["endpoint_url"], "headers": ""}
    c.open("/mcp").refuse("/mcp", server)
    c.submit("/mcp", server | {"auth_type": "bearer", "auth_config.token": TOKEN})
    c.submit("/mcp", {"pick|reads.*": True, ".*": KEEP}, button="#offers button")
    w.shop.redefine("Sucht eine Bestellung.")
    c.open("/mcp/4").submit("/mcp/{id}")
    assert w.get("/tools/4")["description"] == "Sucht eine Bestellung."


def assistants(c, w):
    for name in ("Ada", "Bea"):
        c.open("/assistants").submit("/assistants new", {"name": name, "timezone": "Europe/Berlin"})
    c.open("/assistants/1").refuse("/assistants/{id}", {"opening_hours.mon": "morgens"})
    c.page.locator("#add-holiday").click()
    filled = c.submit(
        "/assistants/{id}",
        {
            "name": "Ada Lindner",
            "instructions": "Sei freundlich.",
            "greeting": "Guten Tag!",
            "language": "de",
            "timezone": "Europe/Vienna",
            "all_tools": False,
            "ask_for_rating": False,
            "tool": {"1", "3"},
            "builtin": {"turnOffAiMode", "searchKnowledge"},
            r"opening_hours\..*": "00:00-23:59",
            r"holiday\..*": "2031-12-24",
            r"holiday_hours\..*": "09:00-12:00",
            "hand_back_after_minutes|close_after_minutes": "600",
            "(fallback_)?(model|model_url|model_key)": "",
            "daily_token_budget": "900000",
            "max_steps": "6",
            r"sentences\.fallback": "Einen Moment, bitte.",
            r"sentences\..*": "",
        },
    )
    c.shows("/assistants/{id}", filled)
    assert w.get("/assistants/1")["opening_hours"]["2031-12-24"] == ["09:00-12:00"]
    assert w.get("/assistants/1")["tool_ids"] == [1, 3]
    c.page.locator("#check-model").evaluate("button => (button.closest('details').open = true)")
    c.page.locator("#check-model").click()
    expect(c.page.locator("#model-check")).to_contain_text("das nötige Tool nicht aufgerufen")

    person = {"identifier": "K-1", "name": "Ida", "email": "ida@example.com", "phone": "+4930123"}
    person |= {"contact.attributes": "tier: gold", "variables": "customer_id: 7"}
    c.submit("/assistants/{id}/playground", {"verified": True, **person, "text": "Guten Morgen"})
    expect(c.page.locator("#trial")).to_contain_text("Sehr gern.")
    with c.page.expect_response("**/end"):
        c.page.locator("#restart").click()

    w.admin.patch("/assistants/2", json={"instructions": "Versehen"})
    c.open("/assistants/2/history").submit("/assistants/{id}/history/{id}/restore")
    assert w.get("/assistants/2")["instructions"] == ""


def knowledge(c, w):
    def ready(id):
        return eventually(
            lambda: (found := w.get(f"/knowledge/{id}"))["status"] == "ready" and found
        )

    readers = {"readers": "chosen", "assistant_ids": {"1"}}
    text = {"title": "Zeiten", "text": "Wir öffnen um neun."}
    c.open("/knowledge").refuse("/knowledge paste", text | {"readers": "chosen"})
    c.submit("/knowledge paste", text | readers)
    assert ready(1)["assistant_ids"] == [1]
    w.backend.answer = Answer(
        body=b"<h1>Anfahrt</h1><p>Parken im Hof.", headers={"Content-Type": "text/html"}
    )
    page = {"url": w.backend.url, "refresh_hours": "24", "max_pages": "", "readers": "all"}
    c.submit("/knowledge web", page)
    assert ready(2)["title"] == "Anfahrt"

    picker = c.page.locator("#drop input")
    picker.set_input_files(text_file("preise.txt", "Kaffee kostet drei Euro."))
    eventually(lambda: len(w.admin.items("/knowledge")) == 3)
    expect(c.page.locator(".upload")).to_have_count(0)
    picker.set_input_files({"name": "plan.png", "mimeType": "image/png", "buffer": PICTURE})
    c.submit("upload", {"description": "Lageplan des Ladens"}, button=".primary")
    assert ready(4)["is_image"]

    c.fill(c.form("search"), {"q": "Kaffee", "assistant_id": "1"})
    expect(c.page.locator("#found")).to_contain_text("drei Euro")
    c.submitted.add("search")

    other_file = {"file": text_file("neu.txt", "Tee kostet zwei Euro."), "description": "Karte"}
    changes = [{"text": "Wir öffnen um zehn."}, page | {"refresh_hours": "48"}, other_file]
    for id, change in enumerate(changes, 1):
        c.open(f"/knowledge/{id}")
        c.shows(
            "/knowledge/{id}",
            c.submit("/knowledge/{id}", {"title": f"Blatt {id}"} | change | readers),
        )
    assert ready(3)["source"] == "neu.txt"

    ready(2)
    fetched = len(w.backend.requests)
    c.open("/knowledge/2").submit("/knowledge/{id}/refresh")
    eventually(lambda: len(w.backend.requests) > fetched)
    ready(2)
    w.backend.answer = OK
    c.open("/knowledge/1/history").submit("/knowledge/{id}/history/{id}/restore")
    assert ready(1)["title"] == "Zeiten"


def channels(c, w):
    w.backend.answer = Answer(401)
    config = {
        "assistant_id": "1",
        # No platform's own address is ever called.
        r"config\.(api_url|base_url)": w.backend.url,
        r"config\.allowed_origins": "https://laden.example",
        r"config\.trust_claimed_details": True,
        r"config\.bot_token": BOT_TOKEN,
        r"config\.mode": "polling",
        r"config\.(phone_number_id|account_id)": "106540352242922",
        r"config\.graph_version": "v25.0",
        r"config\.transfer_to": "+4930123456",
        r"config\.(\w+_token|\w*secret|signing_key)": "0123456789abcdef0123456789abcdef",
        r"remove\..*": False,
    }
    for id, kind in enumerate(KINDS, 1):
        c.open(f"/channels/new/{kind}").submit(f"/channels/new/{kind}", {"name": "Neu", **config})
        filled = c.submit("/channels/{id}", {"name": f"Kanal {id}", **config})
        c.shows("/channels/{id}", filled)
        assert (w.get(f"/channels/{id}")["kind"], w.get(f"/channels/{id}")["name"]) == (
            kind,
            f"Kanal {id}",
        )

    c.open("/channels/2").submit("/channels/{id}/check")
    assert w.get("/channels/2")["problem"]
    for id in range(2, len(KINDS) + 1):
        c.open("/channels").submit("/channels/{id}/enabled", {"enabled": False}, nth=id - 1)
        assert w.get(f"/channels/{id}")["enabled"] is False
    w.backend.answer = OK


def notifications(c, w):
    values = {
        "url|config.api_url": f"{w.backend.url}/melden",
        "config.to": "team@example.com",
        "config.bot_token": BOT_TOKEN,
        "config.chat_id": "-1001234567890",
        "language": "de",
    }
    for kind in ("email", "telegram", "webhook"):
        c.open(f"/notices/new/{kind}").refuse(f"/notices/new/{kind}", values | {"events": set()})
        c.submit(f"/notices/new/{kind}", values | {"events": {"handoff"}})
        filled = c.submit("/notices/{id}", values | {"events": {"unknown_outcome"}})
        c.shows("/notices/{id}", filled)
    assert w.get("/webhooks/3")["events"] == ["unknown_outcome"]

    sent = len(w.backend.requests)
    w.backend.answer = Answer(500)
    c.submit("/notices/{id}/test")
    w.backend.answer = OK
    c.submit("/notices/{id}/resend/{id}")
    assert [each.path for each in w.backend.requests[sent:]].count("/melden") == 2
    c.open("/notices").submit("/notices/{id}/switch", {"enabled": False}, nth=1)
    assert w.get("/alerts/2")["enabled"] is False


def ask_for_a_table(w, name, guests=2):
    w.model.will(calls(call("buchen", {"personen": guests})))
    chat = w.admin.chat({"name": name, "email": f"{name}@example.com"}, 1)
    chat.say("Ich möchte bitte einen Tisch reservieren.")
    return chat


def decisions(c, w):
    def last(path):
        return max(w.admin.items(path), key=lambda each: each["id"])

    ask_for_a_table(w, "Anna")
    c.open("/actions").submit("/actions/approvals/{id} decline")
    assert w.admin.items("/approvals", status="declined")

    for name, resolution in [("Ben", "done"), ("Cem", "not_done"), ("Dora", "resend")]:
        w.backend.answer = Answer(504)
        ask_for_a_table(w, name)
        c.open("/actions").submit("/actions/approvals/{id} approve")
        eventually(
            lambda: any(
                each["outcome"] == "unknown" and not each["resolution"]
                for each in w.admin.items("/actions")
            )
        )
        w.backend.answer = OK
        c.open("/actions").submit(f"/actions/{{id}}/settle {resolution}")
        outcome = "failed" if resolution == "not_done" else "ok"
        eventually(lambda: last("/actions")["outcome"] == outcome)  # noqa: B023
    ask_for_a_table(w, "Emil")

    c.open("/calls").fill(c.form("call-filter"), {"tool": "3"})
    c.page.wait_for_url("**tool=3*")
    c.submitted.add("call-filter")


def inbox(c, w):
    chat = w.admin.chat({"name": "Fritz"}, 1)
    chat.say("Wann haben Sie heute geöffnet?")
    c.open(f"/inbox/{chat.id}").submit("/inbox/{id}/take-over")
    assert chat.state()["owner"] == "staff"
    c.submit("/inbox/{id}/assign", {"assignee_id": ""})
    assert chat.state()["assignee_id"] is None
    c.page.get_by_role("button", name="Antwort vorschlagen").click()
    expect(c.page.locator("textarea")).to_have_value("Sehr gern.")
    c.submit("/inbox/{id}/write", {"text": "Bis sechs.", "kind": {"reply"}})
    c.submit("/inbox/{id}/write", {"text": "Stammgast", "kind": {"note"}})
    assert (chat.texts("staff"), len(chat.entries("note", text="Stammgast"))) == (["Bis sechs."], 1)
    for step, field, value in [
        ("hand-back", "owner", "assistant"),
        ("close", "status", "closed"),
        ("reopen", "status", "open"),
    ]:
        c.submit(f"/inbox/{{id}}/{step}")
        assert chat.state()[field] == value

    c.fill(c.form("/inbox"), {"q": "Fritz"})
    expect(c.page.locator(".items li")).to_have_count(1)
    c.submitted.add("/inbox")
    w.chat = chat


def scenarios(c, w):
    def look_up():
        return calls(call(w.get("/tools/3")["slug"], {"nummer": "01067"}))

    def finished(text):
        expect(c.page.locator("main h2").first).to_contain_text(text)
        c.look()

    chat = w.admin.chat(None, 1)
    w.model.will(look_up())
    chat.say("Gilt meine Garantie noch? Die Nummer ist 01067.")
    c.open(f"/inbox/{chat.id}").submit("/scenarios/record/{id}")
    w.admin.patch("/tools/3", json={"endpoint_url": f"{w.backend.url}/anders"})
    w.model.will(look_up())
    c.open("/scenarios").submit("/scenarios/{id}/run")
    finished("0 von 1")
    c.submit("/scenarios/runs/{id}/accept")
    assert "/anders" in c.open("/scenarios/1").page.locator("[name=source]").input_value()

    source = (
        "name: Gruß\nassistant: Bea\nconversation:\n- {customer: Tag, expect: {handoff: false}}"
    )
    c.open("/scenarios/new").refuse("/scenarios", {"source": "name: [Gruß"})
    c.submit("/scenarios", {"source": source})
    c.open("/scenarios/2").submit("/scenarios/{id}", {"source": source.replace("Gruß", "Hallo")})
    assert "Hallo" in c.open("/scenarios").page.locator("main").inner_text()

    w.model.will(gate := Gate(says("Moment.")))
    c.submit("/scenarios/runs")
    gate.wait()
    c.submit("/scenarios/runs/{id}/stop")
    gate.open()
    finished(re.compile("gestoppt|angehalten|abgebrochen", re.IGNORECASE))


def gaps(c, w):
    w.model.will(says("Das weiß ich leider nicht."))
    chat = w.admin.chat(None, 1)
    chat.say("Gibt es veganes Essen?")
    chat.send("Ja, Frau Becker kocht es jeden Tag.", author="staff")
    gap = next(each for each in w.admin.items("/gaps") if "vegan" in each["question"])
    path = f"/gaps/{gap['id']}"
    c.open(path).submit("/gaps/{id}/dismiss")
    c.open("/gaps?status=dismissed").open(path).submit("/gaps/{id}/reopen")
    answer = {"question": KEEP, "wordings": "Kocht ihr pflanzlich?"}
    answer |= {"readers": "chosen", "assistant_ids": {"1"}}
    c.open(path).refuse("/gaps/{id}/answer", answer | {"text": "Ja, [NAME]."})
    c.submit("/gaps/{id}/answer", answer | {"text": "Ja, jeden Tag."})
    assert w.get(path)["status"] == "answered"
    c.submit("/gaps/{id}/scenario")
    expect(c.page.locator("main h2").first).to_contain_text("0 von 1")
    c.look()


def people(c, w):
    for email in ("jan@example.com", "kim@example.com"):
        c.open("/team").submit("/team/invitations", {"email": email, "role": "operator"})
    link = c.page.locator("#secret pre").inner_text()
    c.submit("/team/invitations/{id}/withdraw")
    expect(c.page.locator(".people")).not_to_contain_text("jan@")
    c.open("/tokens").submit("/tokens", {"name": "Kasse", "role": "operator"})
    assert w.admin.items("/tokens")[-1]["name"] == "Kasse"

    c.open("/profile").submit("/sign-out")
    c.open(link).refuse("/join/{id}", {"name": "Kim", "password": "kurz"})
    c.submit("/join/{id}", {"name": "Kim", "email": KEEP, "password": PASSWORD})
    c.open("/profile").submit("/sign-out")
    c.open(w.server.run(w.server.app.db.write(issue_reset_link, "admin@example.com")))
    c.submit("/reset-password/{id}", {"email": KEEP, "password": "ein neues Passwort"})

    c.open("/team").submit("/team/{id}/role", {"role": "admin"}, nth=1)
    assert w.admin.items("/staff")[1]["role"] == "admin"
    c.open("/profile").submit("/profile", {"name": "Mira"})
    assert w.admin.items("/staff")[0]["name"] == "Mira"
    c.submit("/profile/password", {"current": "ein neues Passwort", "password": PASSWORD})
    with Console(w.server, None) as other:
        assert sign_in(other).status_code == 200
        c.open("/profile").submit("/profile/logins/{id}/end")
        assert not is_signed_in(other)


def deletions(c, w):
    for path, api in [
        ("/tools/2",) * 2,
        ("/channels/1",) * 2,
        ("/knowledge/1",) * 2,
        ("/assistants/2",) * 2,
        ("/notices/3", "/webhooks/3"),
    ]:
        c.open(path).submit(re.sub(r"\d+", "{id}", path) + "/delete")
        assert w.admin.get(api).status_code == 404
    for path in ("/scenarios/runs/1", "/scenarios/1"):
        c.open(path).submit(re.sub(r"\d+", "{id}", path) + "/delete")
        assert c.page.request.get(f"/console{path}").status == 404
    c.open("/tokens").submit("/tokens/{id}/revoke", nth=-1)
    assert "Kasse" not in [each["name"] for each in w.admin.items("/tokens")]
    c.open("/team").submit("/team/{id}/remove", nth=1)
    assert len(w.admin.items("/staff")) == 1
    c.open(f"/inbox/{w.chat.id}").submit("/contacts/{id}/erase")
    assert w.admin.get(w.chat.path).status_code == 404


FILLING = [
    tools,
    imports_and_mcp,
    assistants,
    knowledge,
    channels,
    notifications,
    decisions,
    inbox,
    scenarios,
    gaps,
    people,
]


@pytest.fixture
def world(server, admin, backend, model, shop, tmp_path):
    backend.answer = OK
    model.always(says("Sehr gern."))
    given = {"server": server, "admin": admin, "backend": backend, "model": model, "shop": shop}
    return SimpleNamespace(**given, tmp_path=tmp_path, get=lambda path: admin.get(path).json())


@pytest.mark.full
@pytest.mark.first
def test_every_form_is_found_sent_and_stored_and_no_page_is_english(browser, server, world):
    with watched_page(browser, server, None, locale="de-DE") as page:
        crawler = Crawler(page)
        first_start(crawler, world)
        crawler.crawl()
        for step in FILLING:
            step(crawler, world)
        assert len(crawler.crawl()) > 50
        deletions(crawler, world)
        crawler.open("/audit")

    unknown = {name: url for name, url in crawler.found.items() if name not in crawler.submitted}
    assert unknown == {}
    # A form that only a state beyond this walk shows would still have its route.
    routes = create_console(server.app).openapi()["paths"]
    patterns = [re.sub(r"\{\w+\}", "[^/]+", path) for path in routes if "post" in routes[path]]
    assert [p for p in patterns if not any(re.fullmatch(p, each) for each in crawler.posted)] == []
    assert crawler.english == {}
