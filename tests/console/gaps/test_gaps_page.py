"""The Gaps page: from an unanswered question to its answer and its scenario."""

import re

import pytest
from playwright.sync_api import expect

from tests.console.test_journey import go_to, open_chat, press, write
from tests.support.answers import NO_ANSWER, ask, from_the_search
from tests.support.console import MARKUP, Console, watched_page
from tests.support.knowledge import add
from tests.support.loopback import Answer, Loopback
from tests.support.scenarios import finished, run_all, went_to, words
from tests.support.scripted import call, calls, says
from tests.support.server import the_chat
from tests.support.widget import add_widget

QUESTION = "Do you have a vegan menu?"


@pytest.mark.full
def test_a_question_is_answered_under_gaps_and_the_next_customer_gets_it(
    browser, server, admin, model, page
):
    model.always(from_the_search)
    with Loopback() as website:
        tag = add_widget(admin, allowed_origins=[website.url])["script_tag"]

        def customer_is_told(question, reply):
            with watched_page(browser, server, None) as shop:
                write(chat := open_chat(shop, website, tag), question)
                expect(chat.locator("#log")).to_contain_text(reply)

        customer_is_told(f"Hi, I'm Anna Becker. {QUESTION}", NO_ANSWER)
        reply = "Hi Anna, yes, six dishes from 9 €. They go to anna@mail.example.\nBest, Tom"
        the_chat(admin).send(reply, author="staff")

        page.goto("/console/overview")
        go_to(page, "Gaps")
        page.get_by_role("link", name=QUESTION).click()
        expect(page.locator(".replied")).to_contain_text("Hi Anna")
        expect(page.get_by_label("Question")).to_have_value(QUESTION)
        answer = page.get_by_role("textbox", name="Answer")
        expect(answer).to_have_value("Yes, six dishes from 9 €. They go to [EMAIL].")
        press(page, "Add to the knowledge")
        expect(page.locator(".error")).to_contain_text("[EMAIL] stands for a personal detail")
        answer.fill("Yes, six dishes from 9 €.")
        press(page, "Add to the knowledge")
        expect(page.get_by_role("heading", name="Keep it closed")).to_be_visible()

        customer_is_told("Is there anything vegan?", "Yes, six dishes from 9 €.")

    press(page, "Add and run the scenario")
    expect(page.locator("main h2").first).to_contain_text("1 of 1")
    go_to(page, "Gaps")
    expect(page.get_by_role("heading", name="No open gaps")).to_be_visible()


@pytest.mark.slow
def test_the_scenario_holds_for_any_wording_and_fails_without_the_answer(admin, console, model):
    model.always(from_the_search)
    admin.create("/assistants", name="Ada")
    ask(admin, f"My name is Anna Becker. {QUESTION}", admin.create("/assistants", name="Bea")["id"])
    path = f"/gaps/{admin.items('/gaps')[0]['id']}"
    assert console.submit(f"{path}/scenario").status_code == 409
    form = {"question": f"{QUESTION} Anna Becker asks.", "text": "Yes, six dishes."}
    assert "Anna Becker" in console.submit(f"{path}/answer", form).json()["detail"]
    went_to(console.submit(f"{path}/answer", form | {"question": QUESTION}))

    for _ in range(2):
        assert "1 of 1" in words(finished(console, went_to(console.submit(f"{path}/scenario"))))
    source = console.text("/scenarios/download")
    assert (source.count("assistant: Bea"), "Anna" in source) == (1, False)

    add(admin, text="Our vegan cook also writes the menu.")
    search = calls(call("searchKnowledge", {"query": "plant-based food"}))
    model.will(search, says("We do: half a dozen!"), search, says(NO_ANSWER))
    assert "1 of 1" in words(run_all(console))
    assert "0 of 1" in words(run_all(console))
    admin.delete("/knowledge/1").raise_for_status()
    assert "did not find this document" in words(run_all(console))


@pytest.mark.slow
def test_an_operator_sees_gaps_failures_and_refusals_and_no_form(server, admin, model, backend):
    backend.answer = Answer(400)
    tool = {"description": "x", "endpoint_url": backend.url}
    admin.create("/tools", slug="stock", title="Stock", **tool)
    rules = [{"require": "1 > 2", "message": "Never."}]
    admin.create("/tools", slug="gift", title="Gift", rules=rules, **tool)
    assistant = admin.create("/assistants", name="Ada")["id"]
    model.will(calls(call("stock", {}), call("gift", {}))).always(says(NO_ANSWER))
    for question in (QUESTION, QUESTION, f"Is parking free? {MARKUP}"):
        ask(admin, question, assistant, staff=[MARKUP])

    with Console(server, "operator") as operator:
        page = operator.text("/gaps")
        assert re.search(r"vegan menu\? No answer .*?Staff replied 2 .* parking ", words(page))
        assert re.search(r"Stock 1 of 1 .* Gift 1 > 2 1 ×", words(page))
        for link in re.findall(r'href="/console(/overview/conversations[^"]+)', page):
            assert "/console/inbox/" in operator.text(link.replace("&amp;", "&"))
        gap = operator.text(re.findall(r'href="/console(/gaps/\d+)', page)[1])
    assert "An admin can write the answer" in gap
    assert 'action="/console/gaps' not in gap
    assert MARKUP not in page + gap
