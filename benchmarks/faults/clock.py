"""Sets the clock of the servers and their commands. The machine's own is never touched."""

from datetime import UTC, datetime, timedelta
from pathlib import Path

SITE = Path(__file__).with_name("shifted_clock")  # for the servers' PYTHONPATH
_SLACK = timedelta(seconds=10)  # a server follows a jump a moment later


class ServerClock:
    def __init__(self, file):
        self.file = file
        self._settings = []  # since when, and how far from the true time
        self._set(timedelta())

    def jump(self, hours):
        self._set(self._settings[-1][1] + timedelta(hours=hours))

    def true_time(self, shown):
        """Return when a server's clock showed that time."""
        until = datetime.now(UTC)
        for since, offset in reversed(self._settings):
            if since - _SLACK <= shown - offset <= until + _SLACK:
                return shown - offset
            until = since
        raise ValueError(f"No server's clock ever showed {shown}.")

    def _set(self, offset):
        self._settings.append((datetime.now(UTC), offset))
        draft = self.file.with_suffix(".new")
        draft.write_text(str(int(offset.total_seconds())))
        draft.replace(self.file)
