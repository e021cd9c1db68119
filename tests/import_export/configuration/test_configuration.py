import json
from pathlib import Path

import jsonschema
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from deskhand.accounts.roles import Actor
from deskhand.base.errors import CallerError
from deskhand.base.yamltext import parse_yaml
from deskhand.channels.registry import KINDS
from deskhand.demo.launcher import CONFIGURATION
from deskhand.import_export import configuration
from deskhand.import_export.configuration.schema import json_schema
from deskhand.import_export.configuration.variables import escape, expand
from deskhand.import_export.configuration.yaml_writer import to_yaml
from tests.support.process import run_deskhand
from tests.support.server import eventually

pytestmark = pytest.mark.slow

SCHEMA = Path(__file__).parents[3] / "docs/configuration.schema.json"
AWKWARD = " no: ${HOME} $${HOME} ${{ x }} #1\r\n\tGröße \x85\u2028 🙂 \n\n"
SMALL = """\
version: 1
assistants:
  - name: Anna
    tools: [orders]
tools:
  - slug: orders
    title: Orders
    description: Finds an order.
    endpoint_url: ${URL}/orders
    secret: ${KEY}
channels:
  - kind: telegram
    assistant: Anna
    enabled: false
    config:
      bot_token: ${BOT}
      api_url: ${URL}
knowledge:
  - title: Hours
    text: |
      We open at nine.
"""
SECTIONS = ("/tools", "/assistants", "/channels", "/knowledge")


@pytest.fixture
def apply(server, backend, tmp_path):
    def applying(text, account_id=1, variables=None, **options):
        file = tmp_path / "deskhand.yaml"
        file.write_bytes(text.encode())
        secrets = {"KEY": "hush-1", "BOT": "1:hush"} if variables is None else variables
        wanted = configuration.read(file, {"URL": backend.url} | secrets)
        by = Actor(account_id, "admin", "test")
        return server.run(configuration.apply(server.app, by, wanted, **options))

    return applying


def exported(server, account_id=1, folder=None):
    app = server.app
    return server.run(app.db.read(configuration.export, app.vault, account_id, folder))


def state(admin):
    eventually(lambda: all(each["status"] != "pending" for each in admin.items("/knowledge")))
    return [admin.items(path) for path in (*SECTIONS, "/audit")]


def add_one_of_everything(admin, backend):
    tool = {"description": "yes", "endpoint_url": f"{backend.url}/x", "title": "Größe"}
    oauth = {"token_url": backend.url, "client_id": "hush", "client_secret": "hush"}
    first = admin.create("/tools", **tool, secret="hush", headers={"X-A": "hush", "X.A": "hush"})
    admin.create("/tools", **tool, auth_type="basic", auth_config={"username": "hush"})
    admin.create("/tools", **tool, auth_type="oauth2", auth_config=oauth, approval="staff")
    admin.create("/tools", **tool, auth_type="bearer", enabled=False, body_format="form")
    texts = {"uk": "Так ${x}", "no": "yes"}
    labels = {"label": texts, "parameter_labels": {"a.b": texts}, "value_labels": {"a": {2: texts}}}
    admin.create("/tools", **tool, **labels, confirmation_template=texts, receipt_template=texts)
    own = {"greeting": texts, "sentences": {"no": texts, "yes": "no"}}
    admin.create("/assistants", name="1e3", instructions=AWKWARD, tool_ids=[], **own)
    admin.create("/assistants", name="1e3 #2", opening_hours={"2026-12-24": [], "mon": "9-17"})
    own_model = {"model": "m", "model_url": backend.url, "model_key": "hush"}
    own_model |= {f"fallback_{name}": value for name, value in own_model.items()}
    twin = admin.create("/assistants", name="1e3", tool_ids=[first["id"]], **own_model)["id"]
    for kind in [*KINDS.values(), KINDS["widget"]]:
        fields = kind.config.model_fields
        config = {name: "0123" for name, field in fields.items() if field.is_required()}
        config |= dict.fromkeys(kind.secret_fields, "1:hush")
        config |= {name: backend.url for name in fields if name.endswith("_url")}
        admin.create("/channels", kind=kind.name, assistant_id=twin, config=config, enabled=False)
    admin.create("/knowledge", text=AWKWARD, assistant_ids=[twin])
    admin.create("/knowledge", title="Same", text="One")
    admin.create("/knowledge", title="Same", url=f"{backend.url}/page", refresh_hours=2)
    admin.create("/knowledge", url=f"{backend.url}/map.xml", sitemap=True, max_pages=3)
    image = (CONFIGURATION.parent / "documents/map.png").read_bytes()
    for upload in [("a?.md", b"One"), ("a?.md", b"Two"), ("the way.png", image)]:
        assert admin.post("/knowledge", files={"file": upload}).status_code == 201


@pytest.mark.parametrize("folder", [None, "files"])
def test_an_export_applied_to_an_empty_account_exports_the_same(
    server, admin, backend, apply, tmp_path, folder
):
    add_one_of_everything(admin, backend)
    first = exported(server, folder=folder)
    assert "hush" not in first.text
    assert len(first.files) == (3 if folder else 0)
    jsonschema.validate(parse_yaml(first.text.encode()), json.loads(SCHEMA.read_bytes()))
    (tmp_path / "files").mkdir()
    for name, content in first.files.items():
        (tmp_path / name).write_bytes(content)
    account_id, other = server.add_account("other@example.org")
    apply(first.text, account_id, dict.fromkeys(first.variables, "2") | bots(first))
    assert exported(server, account_id, folder) == first
    assistants = other.items("/assistants")
    assert assistants[0]["instructions"] == AWKWARD
    assert {each["assistant_id"] for each in other.items("/channels")} == {assistants[2]["id"]}
    assert apply(first.text, variables={}, prune=True) == []


def bots(export):
    return {name: "2:other" for name in export.variables if name.endswith("BOT_TOKEN")}


@settings(max_examples=200)
@given(st.lists(st.sampled_from([*" \n\t\r$#:'\"-1e\x85é\ufeff", "${A}", "word " * 25])))
def test_any_text_survives_the_file(parts):
    text = "".join(parts)
    written = to_yaml({"list": [{"text": escape(text)}]}).encode()
    assert expand(parse_yaml(written)["list"][0]["text"], {"A": "filled"}) == text


def test_applying_again_touches_nothing_however_the_file_was_saved(admin, apply):
    apply(SMALL)
    before = state(admin)
    assert before[-1][0]["event"] == "configuration.applied"
    assert apply("\ufeff" + SMALL.replace("\n", "\r\n"), variables={}) == []
    assert state(admin) == before


def test_a_dry_run_shows_the_difference_without_secrets(admin, apply):
    apply(SMALL)
    before = state(admin)
    edited = SMALL.replace("nine", "ten").replace("/orders", "/orders?key=${KEY}")
    changes = apply(edited, variables={"KEY": "hush-2"}, dry_run=True)
    assert [change.details for change in changes] == [
        ("endpoint_url: changed", "secret: changed", "query_secrets.key: set"),
        ('text: "We open at nine.\\n" -> "We open at ten.\\n"',),
    ]
    assert state(admin) == before


def test_an_unset_variable_keeps_the_secret_of_a_tool_that_changes(server, apply):
    apply(SMALL)
    apply(SMALL.replace("Finds", "Gets"), variables={})
    assert "Gets" in exported(server).text
    assert apply(SMALL.replace("Finds", "Gets")) == []


def test_a_kept_secret_does_not_follow_a_channel_to_another_address(apply):
    apply(SMALL)
    with pytest.raises(CallerError, match="address has changed"):
        apply(SMALL.replace("api_url: ${URL}", "api_url: ${URL}/other"), variables={})


def test_only_prune_deletes_and_only_in_the_sections_of_the_file(admin, apply):
    apply(SMALL)
    fewer = "version: 1\ntools: []\nchannels: []\nknowledge: []"
    assert {change.action for change in apply(fewer)} == {"keep"}
    assert [len(admin.items(path)) for path in SECTIONS] == [1, 1, 1, 1]
    apply(fewer, prune=True)
    assert [len(admin.items(path)) for path in SECTIONS] == [0, 1, 0, 0]


@pytest.mark.parametrize("server_settings", [{"max_tools": 1}])
def test_a_fault_is_named_with_its_line_and_nothing_is_applied(admin, apply, tmp_path):
    (tmp_path / "link.md").symlink_to(CONFIGURATION.parent / "documents/cafe.md")
    second = "  - {title: B, description: B, endpoint_url: '${URL}'}\nchannels:"
    for old, new, expected in [
        ("version: 1", "version: 2", "line 1, version: This Deskhand reads version 1"),
        ("[orders]", "[order]", 'line 4, assistants[0].tools[0]: There is no tool "order"'),
        ("secret:", "secrit:", "line 10, tools[0].secrit: There is no such field"),
        ("tools: [orders]", "greting:", "line 4, assistants[0].greting: There is no such field"),
        ("${URL}/orders", "http://127.0.0.1:1/", "line 9, tools[0].endpoint_url: "),
        ("api_url: ${URL}", "api_url: http://127.0.0.1:1", "line 17, channels[0].config.api_url"),
        ("channels:", second, "line 11, tools[1]: An account may have at most 1"),
        ("title: Hours", "file: ../x.md", "line 19, knowledge[0].file: Give a relative path"),
        ("title: Hours", "file: link.md", "line 19, knowledge[0].file: Give a relative path"),
        ("${", "${NO_", "NO_URL (line 9), NO_KEY (line 10), NO_BOT (line 16)"),
    ]:
        with pytest.raises(CallerError) as refusal:
            apply(SMALL.replace(old, new))
        assert expected in refusal.value.explanation
    *sections, log = state(admin)
    assert sections == [[]] * 4
    assert {entry["event"] for entry in log} == {"staff.joined", "token.created"}


def test_a_file_cannot_prune_a_tool_that_is_looked_up_or_lose_a_negation(apply):
    tool = "  - {slug: %s, title: T, description: T, endpoint_url: '${URL}', %s}\n"
    cancel = "version: 1\ntools:\n" + tool % ("cancel", "lookups: {order: {tool: get}}")
    apply(cancel + tool % ("get", "enabled: true"))

    with pytest.raises(CallerError, match="no tool named get"):
        apply(cancel, prune=True)
    for negation in ("! order.gift", "!has(order.gift)", "!order.gift && order.paid"):
        with pytest.raises(CallerError, match="line 4: a value that starts with ! needs quotes"):
            apply(f"version: 1\ntools:\n  - rules:\n    - require: {negation}\n")


def test_a_file_with_fewer_namesakes_is_refused(apply):
    apply("version: 1\nassistants: [{name: A}, {name: A}]")
    with pytest.raises(CallerError, match="unclear which is meant"):
        apply("version: 1\nassistants: [{name: A}]", prune=True)


def test_the_published_schema_is_current_and_fits_the_demo():
    cure = "Run: deskhand export --schema docs/configuration.schema.json"
    assert json.loads(SCHEMA.read_bytes()) == json_schema(), cure
    jsonschema.validate(parse_yaml(CONFIGURATION.read_bytes()), json_schema())


def test_the_commands_work_beside_a_running_server(server, admin, backend, tmp_path):
    env = server.env | {"DESKHAND_ALLOW_HOSTS": backend.host}
    names = ("BACKEND_TOKEN", "BACKEND_SECRET", "SHOP_PORT", "SHOP_HMAC_TOKEN")
    variables = dict.fromkeys(names, "8123") | {"BACKEND_URL": backend.url}
    applied = run_deskhand("apply", str(CONFIGURATION), env=env | variables)
    assert "Applied: 15 added, 0 changed, 0 deleted." in applied.stdout
    assert {each["status"] for each in state(admin)[3]} == {"ready"}
    written = run_deskhand("export", str(tmp_path / "out.yaml"), env=env)
    assert "  TOOL_LOOKUP_CUSTOMER_SECRET\n" in written.stderr
    assert "file: out-files/map.png" in (tmp_path / "out.yaml").read_text("utf-8")
    assert (tmp_path / "out-files/map.png").read_bytes().startswith(b"\x89PNG")
