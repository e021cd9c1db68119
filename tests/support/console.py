"""The console without a browser, and with one."""

import re
import shutil
from contextlib import contextmanager, suppress

import httpx2

from deskhand.accounts import logins
from deskhand.accounts.tables import staff
from deskhand.console.shell.context import COOKIE
from tests.support.server import PASSWORD, PATIENCE, eventually

MARKUP = "<img src=x onerror=alert(1)><script>alert(2)</script>\"'"


def login_of(server, role="admin", account_id=None):
    """Add a staff member, and return their login cookie."""

    def add(conn):
        number = len(conn.execute(staff.select()).all())
        person = {"email": f"{role}{number}@example.com", "name": f"Test {role}", "role": role}
        insert = staff.insert().values(account_id=account_id or server.account_id, **person)
        return logins.create(conn, conn.scalar(insert.returning(staff.c.id)))

    return server.run(server.app.db.write(add))


class Console(httpx2.Client):
    """A client of the pages under /console. With the role None, nobody is signed in."""

    def __init__(self, server, role="admin", account_id=None):
        super().__init__(base_url=f"{server.url}/console", verify=False, timeout=60)
        if role:
            self.cookies[COOKIE] = login_of(server, role, account_id)

    def text(self, path, **query):
        response = self.get(path, params=query or None)
        assert response.status_code == 200, response.text
        return response.text

    def submit(self, path, fields=None, id=None, **options):
        """Send a form as the page's script would. `id` names the submission."""
        token = re.search(r'name="csrf" content="(\w+)"', self.get("/no-such-page").text)[1]
        headers = {"X-Requested-With": "fetch", "X-CSRF-Token": token}
        headers |= {"X-Submission-Id": id} if id else {}
        return self.post(path, data=fields, headers=headers, **options)


@contextmanager
def chromium():
    from playwright.sync_api import expect, sync_playwright

    expect.set_options(timeout=PATIENCE * 1000)
    names = ("chromium-headless-shell", "chromium", "chromium-browser")  # the first is the quickest
    program = next(filter(None, map(shutil.which, names)), None)
    assert program, "Install Chromium."
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program)
        yield browser
        browser.close()


def close_page(page):
    """Close a page, even one that is navigating.

    Chromium forgets a request to close if a navigation commits just then, and Playwright's own
    `close`, of a page or a context, would wait for ever. So this asks until the page is gone.
    """
    from playwright.sync_api import Error

    target = page.context.new_cdp_session(page).send("Target.getTargetInfo")["targetInfo"]
    session = page.context.browser.new_browser_cdp_session()

    def is_closed():
        with suppress(Error):  # it has just gone
            session.send("Target.closeTarget", {"targetId": target["targetId"]})
        return page.is_closed()

    eventually(is_closed)
    session.detach()


@contextmanager
def open_page(browser, **options):
    """Open a page with its own cookies and storage. Its other tabs are closed with it."""
    context = browser.new_context(**options)
    try:
        yield context.new_page()
    finally:
        for page in context.pages:
            close_page(page)
        context.close()


def add_login(page, server, role="admin"):
    page.context.add_cookies([{"name": COOKIE, "value": login_of(server, role), "url": server.url}])


@contextmanager
def watched_page(browser, server, role="admin", **options):
    """Open a signed-in page that fails on a script error, a policy breach or an alert."""
    faults = []

    def on_dialog(dialog):
        if dialog.type == "alert":
            faults.append(f"alert: {dialog.message}")
        dialog.accept()

    def on_console(line):
        if line.type == "error" and "Failed to load resource" not in line.text:
            faults.append(line.text)

    with open_page(browser, base_url=server.url, **{"locale": "en-GB"} | options) as page:
        if role:
            add_login(page, server, role)
        page.on("pageerror", faults.append)
        page.on("dialog", on_dialog)
        page.on("console", on_console)
        yield page
    assert not faults, faults


def create_first_account(page, process, business, name):
    """Open the link that a new server prints, and submit its form."""
    page.goto(process.wait_for(r"http\S+/console/setup/\S+")[0])
    page.get_by_label("Business name").fill(business)
    page.get_by_label("Your name").fill(name)
    page.get_by_label("E-mail address").fill(f"{name.lower()}@example.com")
    page.get_by_label("Password").fill(PASSWORD)
    page.get_by_role("button", name="Create account", exact=True).click()


def save(page, button="Save"):
    """Press a form's button, and wait until the page says that it is saved."""
    page.evaluate("document.getElementById('toasts').replaceChildren()")
    page.get_by_role("button", name=button, exact=True).click()
    page.locator("#toasts p:not(.bad)").wait_for()


def lose_the_next_answer(page):
    page.evaluate("""() => {
      const send = fetch;
      window.fetch = async (url, options) => {
        const response = await send(url, options);
        if (!options.headers["X-Submission-Id"]) return response;
        window.fetch = send;
        throw new TypeError("Failed to fetch");
      };
    }""")
