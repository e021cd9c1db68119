import pytest

from tests.support.access import is_signed_in
from tests.support.console import MARKUP, Console, watched_page
from tests.support.process import ServerProcess
from tests.support.server import PASSWORD

pytestmark = pytest.mark.slow

LINK = r"http\S+/console/setup/\S+"
FORM = {"account": "Shop", "name": "Anna", "email": "anna@example.com", "password": PASSWORD}


@pytest.fixture
def fresh(tmp_path, model):
    env = {"DESKHAND_DATA_DIR": tmp_path, "DESKHAND_MODEL": "m", "DESKHAND_MODEL_URL": model.url}
    with ServerProcess(env) as process:
        yield process


def test_the_printed_link_creates_the_first_admin_once(fresh):
    link = fresh.wait_for(LINK)[0]
    with Console(fresh, None) as guest:
        assert "There is no account yet" in guest.text("/sign-in")
        assert guest.submit("/setup/guessed", FORM).status_code == 404
        assert "Create account" in guest.text(link)
        assert guest.submit(link, FORM | {"password": "short"}).json()["field"] == "password"
        assert not is_signed_in(guest)

        assert guest.submit(link, FORM).status_code == 200
        assert "anna@example.com" in guest.text("/team")
        assert guest.submit(link, FORM | {"email": "eve@example.com"}).status_code == 404


@pytest.mark.full
def test_from_the_first_start_to_a_colleague_and_a_token_by_clicking(browser, fresh):
    with watched_page(browser, fresh, None) as page:
        page.goto(fresh.wait_for(LINK)[0])
        page.get_by_label("Business name").fill(MARKUP)
        page.get_by_label("Your name").fill(MARKUP)
        page.get_by_label("E-mail address").fill("anna@example.com")
        page.get_by_label("Password").fill(PASSWORD)
        page.get_by_role("button", name="Create account").click()

        page.get_by_role("link", name="API tokens").click()
        page.get_by_label("Name", exact=True).fill(MARKUP)
        page.get_by_role("button", name="Create token").click()
        assert page.locator("#secret pre").inner_text().startswith("dh_")
        page.get_by_role("button", name="Revoke").click()
        page.get_by_text("No tokens yet").wait_for()

        page.get_by_role("link", name="Team", exact=True).click()
        page.get_by_label("E-mail address").fill("ben@example.com")
        page.get_by_role("button", name="Create invitation link").click()
        page.get_by_text("Invited").wait_for()
        page.goto(page.locator("#secret pre").inner_text())
        page.get_by_label("Your name").fill("Ben")
        page.get_by_label("Password").fill(PASSWORD)
        page.get_by_role("button", name="Join the team").click()

        page.get_by_role("link", name="Ben", exact=True).click()
        page.get_by_role("button", name="Sign out").click()
        page.get_by_label("E-mail address").fill("ben@example.com")
        page.get_by_label("Password").fill("not his password")
        page.get_by_role("button", name="Sign in").click()
        assert "is wrong" in page.get_by_role("alert").inner_text()
