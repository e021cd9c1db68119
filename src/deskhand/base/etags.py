"""Entity tags and `If-Match` (RFC 9110), which keep an edit from undoing one it has not seen."""

import re
from dataclasses import dataclass

from deskhand.base.errors import PreconditionFailed

# A proxy that compresses an answer weakens its tag, or adds the encoding to it. All of ours are
# strong, so such a tag still names one version.
_AS_RETURNED = re.compile(r'(?:W/)?"?(\d+-\d+)(?:-(?:gzip|br|zstd|deflate))?"?')
_MEMBER = re.compile(r'(?:"[^"]*"|[^,\s])+')


def etag(id: int, version: int) -> str:
    return f'"{id}-{version}"'


@dataclass(frozen=True)
class Precondition:
    """A request's `If-Match`. Without the header, it always holds."""

    if_match: str | None = None

    def check(self, current: str) -> None:
        if self.if_match is None or self.if_match.strip() == "*":
            return
        members = map(_AS_RETURNED.fullmatch, _MEMBER.findall(self.if_match))
        if current not in {f'"{member[1]}"' for member in members if member}:
            raise PreconditionFailed(
                "This has changed since you read it, so nothing was saved. "
                "Load it again, and repeat your change."
            )


ALWAYS = Precondition()
