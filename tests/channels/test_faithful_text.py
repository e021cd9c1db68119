"""Rendering changes no digit, sign or word of a message, in the inbox or on any channel."""

import re
from contextlib import ExitStack

import lxml.html
import pytest
import sqlalchemy as sa
from hypothesis import HealthCheck, example, given, settings
from hypothesis import strategies as st
from playwright.sync_api import expect

from deskhand.channels.chatwoot.adapter import ChatwootAdapter
from deskhand.channels.facebook.adapter import FacebookAdapter
from deskhand.channels.instagram.adapter import InstagramAdapter
from deskhand.channels.interface import Outgoing
from deskhand.channels.registry import KINDS
from deskhand.channels.telegram.adapter import TelegramAdapter
from deskhand.channels.twilio_voice.speech import speakable, speakable_markdown, speakable_so_far
from deskhand.channels.whatsapp.adapter import WhatsAppAdapter
from deskhand.conversations import log
from deskhand.conversations.entries import Message
from deskhand.conversations.tables import conversations
from tests.channels.chatwoot.fake import rendered as through_liquid
from tests.channels.displays import in_browser, in_chatwoot, in_telegram, in_whatsapp
from tests.support.scripted import call, calls, says
from tests.support.server import Chat
from tests.support.shop import booking_tool
from tests.support.widget import Visitor, add_widget

PHONE = "twilio_voice"
LITERAL = [
    "3. Januar\n10. Januar\n24. Januar",
    "1. eins\n1. zwei",
    "007. Bond\n008. Bill",
    "1) a\n2) b",
    "24. 12. 2026",
    "- 20 EUR\n+ 5 EUR",
    "- €20\n- CHF 5",
    "- Rp 20.000\n- eur 20",
    "Price: 80 EUR\n* 4 nights\n* 2 rooms",
    "+ free returns",
    "* 3\n* 4",
    "> 5 kg",
    ">= 18\n>> 2",
    "# 12345",
    "# of guests: 3",
    "## Press #",
    "Total\n=====",
    "***",
    "___",
    "~~~ sale ~~~",
    "    - 4 °C",
    "[1]: terms",
    "[Size]: 42",
    r"C:\Users\_me\*.txt",
    r"\\server\share\#1 \(x\) a\.b end\ ",
    "2*3*4 and 2**3**4 and 5 * 3 * 2",
    "a_b_c __init__.py _1_",
    "*.txt, *.* and src/**/x/**/y",
    "Dial *21*0171# or *#06# or *100*",
    "**** **** **** 1234 and ****1234****",
    "it`s 5, that`s 6",
    "~5 to ~10",
    "&amp; &lt; &#49; &copy; AT&T",
    "<b>x</b> <anna@x.de> a<b <3",
    "+-5 (c) (tm) 1..5 a--b ,, what????",
    "a | b || c",
    "{{ x }} {% y %}",
    "[x](javascript:alert(1)) [ ] [x]",
    "shop.com/a%20b_(c)?d=1&copy;=2 xn--bcher-kva.de",
    "我的订单*3*个 а*б*в",
]
# Each with what it shows.
MARKUP = [
    ("**20 EUR**, *soon*, _very_ soon", "20 EUR, soon, very soon"),
    ("**-5 °C** and **2*3** and ***both***", "-5 °C and 2*3 and both"),
    ("这是**重要**的", "这是重要的"),
    ("Type `a*b* \\_ &amp;`", "Type a*b* \\_ &amp;"),
    ("## 2. Step", "2. Step"),
    ("1. One\n2. Two", "1. One 2. Two"),
    ("9. Nine\n10. - 10", "9. Nine 10. - 10"),
    ("- Tea\n- Milk\n  - cold", "• Tea • Milk • cold"),
    ("- **20** off\n- Tea", "- 20 off - Tea"),
    ("* **30 days** to return\n* 2 kettles", "• 30 days to return • 2 kettles"),
    ("**@shop**, **/help**, **Bold *it***", "@shop, /help, Bold it"),
    ("```json\n- 1\n> *a*\n```", "- 1 > *a*"),
    ("```20 EUR\nx\n```", "20 EUR x"),
    ("| A | B |\n|---|--:|\n| - 1 | 2 | 3 |", "A | B - 1 | 2 | 3"),
    (
        '[Shop 24](https://a.example/x_(y) "Open 9-5")',
        'Shop 24 (https://a.example/x_(y)) "Open 9-5"',
    ),
    ("![Map 2](https://a.example/m.png)", "!Map 2 (https://a.example/m.png)"),
]
PIECES = [
    *"*_~`#>-+=|\\[]()<&;:!.,\"'{%/$€",
    *(
        "**",
        "__",
        "~~",
        "```",
        "---",
        "- ",
        "* ",
        "+ ",
        "> ",
        "# ",
        "## ",
        "1. ",
        "2. ",
        "10. ",
        "3) ",
    ),
    *("\n", "\n", "\n", "\n\n", " ", " ", " ", "  ", "    ", "\t", "\n|---|---|\n", "&amp;"),
    *("0", "7", "20", "a", "Word", "é", "订单", "json", " x.de ", "](https://a.example/b)"),
]
soup = st.lists(st.sampled_from(PIECES), max_size=30).map("".join)
anything = st.lists(soup | st.sampled_from(LITERAL + [each for each, _ in MARKUP]), max_size=4)
texts = st.builds(str.join, st.sampled_from(["", " ", "\n", "\n\n"]), anything).filter(str.strip)
documents = st.lists(st.sampled_from([(each, each) for each in LITERAL] + MARKUP), min_size=1)
shared_server = settings(suppress_health_check=list(HealthCheck))


def through(parts, display):
    return lambda text, author: "\n".join(
        map(display, parts(Outgoing(text, author == "assistant")))
    )


def on_the_phone(text, author):
    return speakable_markdown(text) if author == "assistant" else speakable(text)


WITHOUT_SERVER = {
    "telegram": through(TelegramAdapter.render, lambda part: in_telegram(part.payload)),
    "whatsapp": through(
        WhatsAppAdapter.text_format.render, lambda part: in_whatsapp(part.payload["text"]["body"])
    ),
    "instagram": through(InstagramAdapter.text_format.render, lambda part: part.payload["text"]),
    "messenger": through(FacebookAdapter.text_format.render, lambda part: part.payload["text"]),
    "chatwoot": through(
        ChatwootAdapter.render, lambda part: in_chatwoot(through_liquid(part.text))
    ),
    PHONE: on_the_phone,
}


class Pages:
    """One conversation, as the widget and the inbox get it."""

    def __init__(self, server, console, stack):
        self._server, self._console = server, console
        visitor = Visitor(server, add_widget(server.admin))
        visitor.say("/human")
        self._events = stack.enter_context(visitor.events())
        ids = sa.select(conversations.c.id, conversations.c.uuid)
        self._id, self.uuid = server.run(server.app.db.read(lambda conn: conn.execute(ids).one()))

    def add(self, text, author):
        return self._server.run(
            self._server.app.db.write(log.append, self._id, Message(author, text))
        )

    def widget(self, text, author):
        seq = self.add(text, author)
        message = next(data for _, data in self._events if data.get("seq") == seq)
        return in_browser(message["html"]) if message["html"] else message["text"]

    def inbox(self, text, author):
        seq = self.add(text, author)
        page = lxml.html.fromstring(
            self._console.text(f"/inbox/{self.uuid}/entries", after=seq - 1)
        )
        (bubble,) = page.get_element_by_id(f"entry-{seq}").find_class("bubble")
        return in_browser(lxml.html.tostring(bubble, encoding="unicode"))


@pytest.fixture
def pages(server, console):
    with ExitStack() as stack:
        yield Pages(server, console, stack)


@pytest.fixture(params=["inbox", *KINDS])
def place(request):
    return request.param


@pytest.fixture
def show(request, place):
    """From a text and its author to what the reader gets. It fails for a kind that it lacks."""
    return WITHOUT_SERVER.get(place) or getattr(request.getfixturevalue("pages"), place)


def signs(text, place):
    """Without layout. A voice pauses for a line or a cell, and leaves out bullets and schemes."""
    if place == PHONE:
        text = re.sub(r"https://|[•|]|[.,](?![0-9])", "", text)
    return re.sub(r"\s", "", text)


def outside_markup(markdown):
    """Leaves out every character that could be markup, by rules more lenient than any parser's."""
    has_table = re.search(r"(?m)^[\s|:-]*-[\s|:-]*$", markdown)
    has_list = len(re.findall(r"(?m)^\s*(?:[-*]|[0-9]+[.)])\s", markdown)) > 1
    for line in markdown.split("\n"):
        if re.fullmatch(r"\s*```\s*json\s*|(?=.*-)[\s|:-]+", line):
            continue
        # In a list, a star before "2 kettles" or "$20" can be a bullet. Before "2" it cannot.
        star = r"|\*\s(?!.*=)(?=.*([^\W\d_]|[$€]|\d:\d))" if has_list else ""
        line = re.sub(rf"^\s*(#{{2,6}}\s|[-*#]\s(?!\s*[$€]?[0-9]){star})", "", line)
        if has_table or line.strip().startswith("|"):
            line = re.sub(r"\\?\|", "|", line)
        if "](" in line:
            line = re.sub(r"[][()]", "|", line)
        for mark in "*_~":
            if line.count(mark) > 1:
                m = re.escape(mark)
                literal = rf"(?<=\\){m}|(?<=[0-9a-z]){m}(?=[0-9a-z])|(?<= ){m}(?= )"
                line = re.sub(f"({literal})|{m}", lambda found: found[1] or "|", line)
        yield re.sub(r"[`|]", "", line)


def is_within(part, whole):
    rest = iter(whole)
    return all(character in rest for character in part)


@shared_server
@given(text=texts, author=st.sampled_from(["staff", "system"]))
@example(text="\n".join(LITERAL + [each for each, _ in MARKUP]), author="staff")
def test_what_a_person_or_the_server_writes_arrives_as_written(show, place, text, author):
    assert signs(show(text, author), place) == signs(text, place)


@shared_server
@given(document=documents)
@example(document=[(each, each) for each in LITERAL])
@example(document=MARKUP)
@example(document=([(each, each) for each in LITERAL[:4]] + MARKUP) * 30)  # past every limit
@pytest.mark.slow
def test_a_models_markup_is_shown_as_such_and_all_else_as_written(show, place, document):
    written, meant = ("\n\nAnd\n\n".join(side) for side in zip(*document, strict=True))
    if "\n+ " in f"\n{written}":  # beside a plus, a dash is a minus
        meant = re.sub(r"•(?= [A-Za-z])", "-", meant)
        meant = meant if place == PHONE else meant.replace("•", "*")
    shown = show(written, "assistant")
    if place == PHONE:
        meant = re.sub(r" \(https://\S+", "", meant)
        meant, shown = (re.sub(r"- (?=Tea|Milk|cold)", "", each) for each in (meant, shown))

    assert signs(shown, place) == signs(meant, place)


@shared_server
@given(text=texts)
@pytest.mark.slow
def test_whatever_a_model_writes_only_markup_goes_and_nothing_comes(show, place, text):
    shown = show(text, "assistant")
    kept = re.sub(r"(?<=\]\()https://\S+", "", text) if place == PHONE else text

    assert is_within(signs("\n".join(outside_markup(kept)), place), signs(shown, place)), shown
    drawn = r"[\s•|().,]" if place == PHONE else r"[\s•|()]"
    assert is_within(re.sub(drawn, "", shown), text), shown


@given(texts)
def test_a_voice_never_takes_back_what_it_said_while_the_model_wrote(text):
    said = [speakable_so_far(text[:end]) for end in range(len(text))] + [speakable_markdown(text)]

    assert all(map(str.startswith, said[1:], said))


def drawn_by_chromium(page, selector):
    """The text of the last match. The accessibility tree has the markers that lists draw."""
    session = page.context.new_cdp_session(page)
    found = session.send(
        "Runtime.evaluate", {"expression": f"[...document.querySelectorAll('{selector}')].at(-1)"}
    )
    node = session.send("DOM.describeNode", {"objectId": found["result"]["objectId"]})["node"]
    nodes = {each["nodeId"]: each for each in session.send("Accessibility.getFullAXTree")["nodes"]}

    def text(each):
        if each["role"]["value"] in ("StaticText", "ListMarker"):
            return each["name"]["value"]
        return "".join(text(nodes[id]) for id in each["childIds"])

    return text(
        next(n for n in nodes.values() if n.get("backendDOMNodeId") == node["backendNodeId"])
    )


@pytest.mark.full
def test_chromium_draws_the_same_numbers_and_signs_and_a_receipt_has_a_link(
    page, server, admin, backend, model
):
    written = "\n\nAnd\n\n".join([*LITERAL, "9. Nine\n10. Ten"])
    booking_tool(admin, backend, approval="none", receipt_template="- 5 € https://a.example/r/7_1")
    model.will(calls(call("book", {"guests": 2})), says(written))
    widget = add_widget(admin)
    admin.patch(f"/assistants/{widget['assistant_id']}", json={"instructions": written})
    page.goto(widget["preview_url"].removesuffix("/preview"))
    page.get_by_label("Your message").fill("For 2")
    page.get_by_label("Your message").press("Enter")
    expect(page.locator("#log ol")).to_have_count(1)
    (conversation,) = admin.items("/conversations")
    Chat(admin, conversation).send(written, author="staff")

    def check(body):
        expect(page.locator(f".staff {body}")).to_be_visible()
        for author in ("assistant", "staff"):
            assert drawn_by_chromium(page, f".{author} {body}").replace(" ", "").replace(
                "\n", ""
            ) == signs(written, "page")
        assert page.locator(f".staff {body}").inner_text() == written
        receipt = page.locator(f".system {body}").get_by_role("link")
        expect(receipt).to_have_attribute("href", "https://a.example/r/7_1")

    check(".text")
    page.goto(f"/console/inbox/{conversation['id']}")
    check(".bubble")


@pytest.mark.full
def test_an_address_in_a_question_can_be_clicked(page, admin, backend, model):
    booking_tool(admin, backend, approval="customer")
    model.will(calls(call("book", {"guests": 2})))
    asking = {"confirm_how": "Do you accept https://a.example/terms?"}
    page.goto(add_widget(admin, {"sentences": asking})["preview_url"].removesuffix("/preview"))
    page.get_by_label("Your message").fill("For 2")
    page.get_by_label("Your message").press("Enter")

    question = page.locator(".system .text")
    expect(question.get_by_role("link")).to_have_attribute("href", "https://a.example/terms")
    expect(question).to_have_text(re.compile(r"Guests: 2.*accept https://a.example/terms\?", re.S))
