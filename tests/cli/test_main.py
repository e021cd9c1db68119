from importlib.metadata import version

import pytest

from tests.support.process import run_deskhand

pytestmark = pytest.mark.slow


def test_the_version_is_printed():
    assert run_deskhand("--version", env={}).stdout == f"deskhand {version('deskhand')}\n"


def test_help_lists_the_commands_without_loading_the_server():
    done = run_deskhand("--help", env={"PYTHONPROFILEIMPORTTIME": 1})
    assert {"demo", "init", "serve", "chat"} <= set(done.stdout.split())
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "typer" in imported
    assert not imported & {"sqlalchemy", "fastapi", "pydantic", "aiohttp"}


@pytest.mark.parametrize(
    ("args", "setting", "cause"),
    [
        (["serve"], {"DESKHAND_MAX_TOOLS": "many"}, "DESKHAND_MAX_TOOLS"),
        (["serve", "--host", ""], {}, "--host"),
        (["chat"], {}, "deskhand init"),
        (["chat", "--ask", " "], {}, "--ask: The message is empty."),
        (["init", "--email", "a@example.com"], {}, "Set DESKHAND_ADMIN_PASSWORD"),
        (
            ["init", "--email", "a@example.com"],
            {"DESKHAND_ADMIN_PASSWORD": "short"},
            "DESKHAND_ADMIN_PASSWORD: Use at least 8 characters.",
        ),
    ],
)
def test_a_mistake_gets_one_line_that_names_it(env, args, setting, cause):
    done = run_deskhand(*args, env=env | setting)
    assert (done.returncode, done.stdout) == (1, "")
    [line] = done.stderr.splitlines()
    assert cause in line
