import unicodedata

from tests.support.access import is_signed_in, sign_in
from tests.support.console import MARKUP, Console
from tests.support.server import PASSWORD

EDGE = "Mozilla/5.0 (Windows NT 10.0) AppleWebKit/537.36 Chrome/140.0 Safari/537.36 Edg/140.0"


def test_an_operator_changes_their_name_but_not_without_the_pages_token(server):
    with Console(server, "operator") as operator:
        assert operator.post("/profile", data={"name": "Forged"}).status_code == 403
        operator.submit("/profile", {"name": MARKUP})
        assert 'value="&lt;img' in operator.text("/profile")


def test_a_new_password_needs_the_current_one_and_signs_out_the_other_browsers(server, console):
    with Console(server, None) as here, Console(server, None) as there:
        sign_in(here)
        sign_in(there)
        change = {"current": "wrong", "password": "Grüße aus Köln"}
        assert here.submit("/profile/password", change).json()["field"] == "current"
        assert is_signed_in(there)

        here.submit("/profile/password", change | {"current": PASSWORD})
        assert [is_signed_in(each) for each in (here, there, console)] == [True, False, True]
        assert sign_in(there).status_code == 401
        decomposed = unicodedata.normalize("NFD", change["password"])
        assert sign_in(there, password=decomposed).status_code == 200


def test_a_login_is_listed_and_ended_by_its_owner_alone(server, console):
    with Console(server, None) as here, Console(server, None) as there:
        there.headers["User-Agent"] = EDGE
        sign_in(there)
        sign_in(here)
        assert "Edge · Windows" in here.text("/profile")
        assert "Edge · Windows" not in console.text("/profile")

        console.submit("/profile/logins/2/end")
        assert is_signed_in(there)
        here.submit("/profile/logins/2/end")
        assert not is_signed_in(there)
