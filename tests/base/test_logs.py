import errno
import json
import logging
import sys

import pytest
import structlog

from deskhand.base.logs import configure_logging, log_bug


@pytest.fixture
def configure(monkeypatch):
    def as_the_server_does():
        monkeypatch.setattr(logging.root, "handlers", [])
        configure_logging("info", "json")

    yield as_the_server_does
    logging.captureWarnings(False)
    structlog.reset_defaults()


def test_lines_are_json_without_what_an_error_or_a_library_quotes(configure, capsys):
    configure()
    library = logging.getLogger("library")
    log_bug(ValueError("Zyxwanna"))
    library.warning("Cannot read %s", "Zyxwanna")
    library.warning("Couldn't read: Zyxwanna")
    library.warning("Exception in callback send('Zyxwanna')")
    library.error(ValueError("Zyxwanna"))

    written = capsys.readouterr().err
    assert "Zyxwanna" not in written
    assert [json.loads(line)["event"] for line in written.splitlines()] == [
        "unexpected error",
        "Cannot read %s",
        "Couldn't read",
        "Exception in callback send",
        "ValueError",
    ]


def test_a_log_on_a_full_disk_does_not_break_the_code_that_reports(configure, monkeypatch):
    class Full:
        def isatty(self):
            return False

        def write(self, _):
            raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(sys, "stderr", Full())
    configure()
    assert log_bug(ValueError())
