import pytest
from playwright.sync_api import expect

from tests.channels.widget.website import Shop
from tests.support.console import watched_page
from tests.support.scripted import call, calls, says
from tests.support.server import the_chat
from tests.support.shop import booking_tool
from tests.support.widget import add_widget

pytestmark = pytest.mark.full

# Where each word is drawn, from the left.
LEFT_EDGES = """(element, words) => words.map((word) => {
  const walker = document.createTreeWalker(element, NodeFilter.SHOW_TEXT);
  while (!walker.nextNode().data.includes(word));
  const range = new Range(), at = walker.currentNode.data.indexOf(word);
  range.setStart(walker.currentNode, at);
  range.setEnd(walker.currentNode, at + word.length);
  return range.getBoundingClientRect().left;
})"""


def is_drawn_in_order(locator, *words):
    edges = locator.evaluate(LEFT_EDGES, words)
    return edges == sorted(edges)


def test_the_widget_follows_the_browser_the_website_and_then_the_conversation(
    browser, server, admin, backend, model
):
    booking_tool(admin, backend, approval="customer")
    model.will(calls(call("book", {"guests": 2})))
    greeting = {"en": "Welcome!", "es": "¡Bienvenido!", "uk": "Вітаємо!"}
    widget = add_widget(admin, {"greeting": greeting}, allowed_origins=[backend.url])
    with watched_page(browser, server, None, locale="es-MX") as page:
        page.add_init_script("chatwootSettings = { locale: 'pt_BR', useBrowserLanguage: true }")
        shop = Shop(page, backend, widget).go()
        expect(shop.frame.locator("#greeting .text")).to_have_text("¡Bienvenido!")
        page.add_init_script("chatwootSettings = { locale: 'pt_BR' }")
        expect(shop.go().box).to_have_attribute("placeholder", "Sua mensagem")
        page.evaluate("$chatwoot.setLocale('fr')")
        expect(shop.box).to_have_attribute("placeholder", "Votre message")
        expect(page.get_by_label("Fermer le chat")).to_be_visible()

        shop.write("Добрий день, я хочу забронювати столик на двох")
        for _ in ("live", "on the next page"):
            expect(shop.frame.locator(".actions button")).to_have_text(["Так", "Ні"])
            expect(shop.frame.locator("html")).to_have_attribute("lang", "uk")
            expect(shop.frame.locator("#greeting .text")).to_have_text("Вітаємо!")
            expect(shop.frame.locator(".system .from")).to_have_text("Автоматичне повідомлення")
            expect(shop.frame.locator("time")).to_contain_text(" о ")
            expect(page.get_by_label("Закрити чат")).to_be_visible()
            page.reload()

        model.always(says("Gern."))
        shop.frame.get_by_role("button", name="Ні", exact=True).click()
        shop.write("Können wir bitte auf Deutsch weiterschreiben? Das ist einfacher für mich.")
        expect(shop.frame.locator("#person")).to_have_text("Mit einem Menschen sprechen")
        expect(shop.frame.locator("#log .customer .text").nth(1)).to_have_text("Ні")


def test_right_to_left_text_is_drawn_from_the_right_and_its_numbers_are_not(shop, admin, model):
    written = "iPhone 15 שלי לא הגיע!\nOrder 48213, please."
    answer = "اتصل على +971 50 123 4567 قبل 2027-01-05.\n\n- الأول\n- الثاني\n\nThank you."
    admin.patch(f"/assistants/{shop.widget['assistant_id']}", json={"instructions": answer})
    model.will(says(answer))
    shop.go().box.fill(written.splitlines()[0])
    expect(shop.box).to_have_css("direction", "rtl")
    shop.write(written)

    own, reply = shop.log.first, shop.log.nth(1)
    expect(reply.locator("ul")).to_have_css("direction", "rtl")
    assert is_drawn_in_order(own, "!", "הגיע", "שלי", "iPhone")
    assert is_drawn_in_order(own, "Order", "48213", "please", ".")
    assert is_drawn_in_order(reply, "+", "971", "4567", "اتصل")
    assert is_drawn_in_order(reply, "2027", "01", "05")
    expect(reply.locator("p").last).to_have_css("direction", "ltr")
    assert own.text_content() == the_chat(admin).texts("customer")[0] == written


def test_a_card_and_a_notice_run_as_their_labels_do(shop, admin, backend, model):
    name = [{"name": "name", "type": "string", "description": "Whose table it is"}]
    booking_tool(admin, backend, approval="customer", param_schema=name)
    model.will(calls(call("book", {"name": "דנה בת שרה כהן לוי!"})))
    shop.go().write("48213")
    shop.frame.get_by_role("button", name="No", exact=True).click()

    for each in (shop.frame.locator(".card"), shop.frame.locator(".not_done .text")):
        assert is_drawn_in_order(each, "Name", "!", "לוי", "דנה")
