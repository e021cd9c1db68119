import pytest

from deskhand.portability.curl import read_curl

URL = "https://api.shop.example/orders"


def values(command):
    (candidate,) = read_curl(command).candidates
    return candidate.values


@pytest.mark.parametrize(
    "command",
    [
        f"""curl --location -X POST '{URL}' \\\r\n\t--data '{{"a": "it'\\''s", "n": [1]}}'""",
        f"""curl '{URL}' -H 'sec-fetch-mode: cors' -H 'accept: */*' -b 'id=1' \\
          --data-raw $'{{"a":"it\\'s",\\n"n":[1]}}' --compressed""",
        f"""curl ^"{URL}^" ^\r\n  -d ^"^{{^\\^"a^\\^":^\\^"it's^\\^",^\\^"n^\\^":^[1^]^}}^\"""",
        f"""# Don't retry\n$ curl -sSXPOST {URL}\n  -d "{{\\"a\\": \\"it's\\", \\"n\\": [1]}}" """,
    ],
)
def test_every_way_of_copying_gives_the_same_tool(command):
    tool = values(command)
    assert (tool["slug"], tool["endpoint_url"], tool["headers"]) == ("shop_post_orders", URL, {})
    assert tool["parameters"]["properties"] == {
        "a": {"type": "string", "description": 'For example: "it\'s"'},
        "n": {"type": "array", "items": {"type": "integer", "description": "For example: 1"}},
    }


@pytest.mark.parametrize(
    ("option", "kind", "config"),
    [
        ("-H 'Authorization: Bearer abc'", "bearer", {"token": "abc"}),
        ('-H "Authorization: Bearer $TOKEN"', "bearer", {}),
        ("-H 'Authorization: Basic YTpi'", "basic", {"username": "a", "password": "b"}),
        ("-H 'Authorization: Token a'", "api_key", {"name": "Authorization", "key": "Token a"}),
        ("-H 'X-Api-Key: YOUR_KEY'", "api_key", {"name": "X-Api-Key"}),
    ],
)
def test_auth_is_recognised_and_a_placeholder_is_no_credential(option, kind, config):
    tool = values(f"curl {URL} {option}")
    assert (tool["auth_type"], tool["auth_config"], tool["headers"]) == (kind, config, {})


def test_double_braces_in_an_address_stay_text():
    assert values(f"curl '{URL}/{{{{x}}}}'")["endpoint_url"] == f"{URL}/%7B%7Bx%7D%7D"
