"""What holds for every form: it is carried out once, outlives a login, and shows its errors."""

import re
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
import sqlalchemy as sa
from playwright.sync_api import expect

from deskhand.accounts.tables import logins
from deskhand.console.shell.submissions import delete_old_submissions, submissions
from tests.support.access import backdate, secret_in
from tests.support.console import Console, login_of, lose_the_next_answer, save, watched_page
from tests.support.server import PASSWORD, eventually
from tests.support.shop import booking_tool

TOKEN = {"name": "Shop", "role": "backend"}


def token_names(admin):
    return [each["name"] for each in admin.items("/tokens") if each["name"] == "Shop"]


def stored(server):
    return server.run(server.app.db.read(lambda c: c.execute(submissions.select()).all()))


@pytest.mark.storage
def test_a_repeat_gets_the_first_answer_whose_secret_is_not_stored_in_clear(server, admin, console):
    with ThreadPoolExecutor() as pool:
        sent = pool.map(lambda _: console.submit("/tokens", TOKEN, id="one"), range(4))
    [secret] = set(map(secret_in, sent))

    assert token_names(admin) == ["Shop"]
    assert secret not in str(stored(server))
    with Console(server) as colleague:
        assert secret_in(colleague.submit("/tokens", TOKEN, id="one")) != secret

    backdate(server, submissions.c.created_at, timedelta(hours=25))
    server.run(server.app.db.write(delete_old_submissions))
    assert stored(server) == []


def test_a_submission_that_was_refused_may_come_again(console):
    assert console.submit("/tokens", TOKEN | {"name": ""}, id="one").status_code == 422
    assert console.submit("/tokens", TOKEN, id="one").status_code == 200


def test_after_a_crash_in_the_middle_the_user_is_told_to_look(server, admin, console):
    console.submit("/tokens", TOKEN, id="one")
    server.run(server.app.db.write(lambda c: c.execute(submissions.update().values(answer=None))))
    backdate(server, submissions.c.created_at, timedelta(minutes=3))

    assert "whether it is there" in console.submit("/tokens", TOKEN, id="one").json()["detail"]
    assert token_names(admin) == ["Shop"]


def test_an_error_page_is_in_words_and_keeps_the_menu(console):
    for path, status in [("/tools/7", 404), ("/calls?cursor=x", 422)]:
        answer = console.get(path, headers={"Accept-Language": "de"})
        assert answer.status_code == status
        assert "Posteingang" in answer.text
        assert f"{status}<" not in answer.text


def new_tool(page, backend):
    page.goto("/console/tools/new")
    page.get_by_label("Name", exact=True).fill("Warranty")
    page.get_by_label("Description").fill("Checks a warranty.")
    page.get_by_label("Endpoint URL").fill(backend.url)


@pytest.mark.full
def test_save_pressed_again_while_the_next_page_loads_makes_one_tool(admin, backend, page):
    new_tool(page, backend)
    page.route("**/console/tools/1", lambda route: route.fulfill(status=204))  # it never comes
    for _ in range(3):
        with page.expect_response("**/console/tools"):
            page.evaluate("document.getElementById('editor').requestSubmit()")
        eventually(lambda: not page.evaluate("document.getElementById('editor').ariaBusy"))
    assert len(admin.items("/tools")) == 1


@pytest.mark.full
def test_a_double_click_on_close_does_not_reopen(admin, page):
    chat = admin.chat()
    chat.say("/human")
    page.goto(f"/console/inbox/{chat.id}")
    page.get_by_role("button", name="Close", exact=True).hover()
    page.mouse.down(), page.mouse.up()
    page.get_by_role("button", name="Reopen").wait_for()
    with page.expect_response("**/inbox/*/state"):
        page.mouse.down(click_count=2), page.mouse.up(click_count=2)
        page.keyboard.press("Enter")
        page.evaluate("import('/console/static/shell/requests.js').then((m) => m.refresh())")
    assert chat.state()["status"] == "closed"


@pytest.mark.full
def test_a_form_sent_again_after_a_lost_answer_is_carried_out_once(admin, page):
    page.goto("/console/tokens")
    lose_the_next_answer(page)
    page.get_by_label("Name").fill("Shop")
    page.get_by_role("button", name="Create token").click()
    expect(page.get_by_role("alert")).to_contain_text("cannot be reached")
    page.get_by_role("button", name="Create token").click()
    expect(page.get_by_text("The token for Shop")).to_be_visible()
    assert token_names(admin) == ["Shop"]

    page.get_by_label("Name").fill("Shop")
    page.get_by_role("button", name="Create token").click()
    expect(page.get_by_role("cell", name="Shop")).to_have_count(2)


def sign_in(page, button):
    page.get_by_label("E-mail address").fill("admin@example.com")
    page.get_by_label("Password", exact=True).last.fill(PASSWORD)
    page.get_by_role("button", name=button, exact=True).click()


@pytest.fixture
def typing(browser, server, admin):
    """An edit of an assistant, whose author's login has just ended."""
    admin.create("/assistants", name="Ada")
    with watched_page(browser, server, None) as page:
        page.goto("/console/assistants/1")
        sign_in(page, "Sign in")
        page.get_by_label("Instructions").fill("A long prompt.")
        server.run(server.app.db.write(lambda conn: conn.execute(sa.delete(logins))))
        yield page


@pytest.mark.full
def test_after_signing_in_elsewhere_save_saves(admin, typing):
    other = typing.context.new_page()
    other.goto("/console/sign-in")
    sign_in(other, "Sign in")
    other.wait_for_url("**/overview")
    save(typing)
    assert admin.get("/assistants/1").json()["instructions"] == "A long prompt."


@pytest.mark.full
def test_an_ended_login_is_renewed_on_the_page(admin, typing):
    typing.get_by_role("button", name="Save").click()
    dialog = typing.get_by_role("dialog")
    dialog.get_by_role("button", name="Cancel").click()
    expect(typing.get_by_text("no longer updated")).to_be_visible()

    typing.get_by_role("button", name="Save").click()
    sign_in(dialog, "Sign in and go on")
    expect(typing.locator("#toasts")).to_contain_text("Saved")
    assert admin.get("/assistants/1").json()["instructions"] == "A long prompt."
    expect(typing.get_by_text("no longer updated")).to_be_hidden()


@pytest.mark.full
def test_work_is_not_saved_in_the_name_of_whoever_signed_in_next(server, admin, typing):
    with Console(server) as other:
        cookies = [{"name": k, "value": v} for k, v in other.cookies.items()]
    typing.context.clear_cookies()
    typing.context.add_cookies([each | {"url": server.url} for each in cookies])
    typing.get_by_role("button", name="Save").click()
    expect(typing.get_by_role("dialog", name="Sign in again")).to_be_visible()
    assert admin.get("/assistants/1").json()["instructions"] == ""


@pytest.mark.full
def test_leaving_asks_only_while_something_is_unsaved(admin, page):
    admin.create("/knowledge", title="Hours", text="We open at nine.")
    asked = []
    page.on("dialog", lambda dialog: asked.append(dialog.type))

    def leave_after(edit):
        page.goto("/console/knowledge/1")
        page.get_by_label("Title").press_sequentially("s")
        edit()
        page.get_by_role("link", name="Team").click()
        page.wait_for_url("**/team")
        return asked

    assert leave_after(lambda: page.keyboard.press("Backspace")) == []
    assert leave_after(lambda: save(page)) == []
    assert leave_after(lambda: None) == ["beforeunload"]


@pytest.mark.full
def test_an_error_in_a_hidden_or_folded_field_is_seen_in_the_screens_words(
    browser, server, admin, backend
):
    booking_tool(admin, backend)
    admin.create("/assistants", name="Ada")
    with watched_page(browser, server, locale="de-DE") as page:

        def error_at(name):
            page.get_by_role("button", name="Speichern", exact=True).click()
            expect(page.locator(f"[name='{name}']")).to_be_focused()
            expect(page.locator("#form-error")).to_be_in_viewport()
            return page.locator("#form-error").inner_text()

        page.goto("/console/tools/1")
        page.locator("[name=approval_minutes]").fill("bald")
        page.locator("[name=approval]").select_option("none")
        assert error_at("approval_minutes") == "Geben Sie eine ganze Zahl ein."
        page.keyboard.press("Control+A"), page.keyboard.type("5")
        expect(page.locator("[name=approval_minutes]")).to_be_visible()

        page.locator("[name=auth_type]").select_option("bearer")
        assert "auth_type" not in error_at("auth_config.token")

        page.goto("/console/assistants/1")
        section = page.locator("details:has([name=max_steps]) > summary")
        section.click()
        page.locator("[name=max_steps]").press_sequentially("e-")
        section.click()
        assert "keine Zahl" in error_at("max_steps")


@pytest.mark.full
def test_a_change_after_a_lost_answer_asks_before_it_makes_a_second(admin, backend, page):
    new_tool(page, backend)
    lose_the_next_answer(page)
    page.get_by_role("button", name="Save").click()
    expect(page.get_by_role("alert")).to_contain_text("cannot be reached")
    page.evaluate("() => { window.confirm = (question) => { document.title = question } }")
    page.get_by_label("Description").fill("Checks a product's warranty.")
    page.get_by_role("button", name="Save").click()
    expect(page).to_have_title(re.compile("saved after all"))
    assert len(admin.items("/tools")) == 1


@pytest.mark.full
def test_a_select_that_is_changed_while_it_is_saved_ends_as_it_is_shown(server, admin, page):
    login_of(server, "operator")
    page.goto("/console/team")
    held = []
    page.route("**/role", lambda route: held.append(route), times=1)
    role = page.get_by_label("Role of Test operator")
    role.select_option("admin")
    role.select_option("operator")
    held[0].continue_()

    expect(page.locator("#toasts p")).to_have_count(2)
    expect(role).to_have_value("operator")
    assert admin.items("/staff")[-1]["role"] == "operator"


@pytest.mark.full
def test_a_form_filled_in_anew_while_its_list_still_loads_is_sent(admin, page):
    page.goto("/console/tokens")
    held, name = [], page.get_by_label("Name")
    live = "**" + page.locator("main [data-live]").get_attribute("data-live")
    page.route(live, lambda route: held.append(route))
    for _ in range(2):
        expect(name).to_have_value("")
        name.fill("Shop")
        name.press("Enter")
    page.unroute(live)
    expect(page.get_by_role("cell", name="Shop")).to_have_count(2)
