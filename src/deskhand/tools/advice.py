"""Warnings about a tool that is valid, but probably not what its admin meant."""

import re
from collections.abc import Iterator

from deskhand.tools.stored import ReadyTool

RECOMMENDED_TOOLS = 10
_KEY_IN_URL = re.compile(r"[?&](api_?key|access_token|token|secret|password)=[^{&]", re.IGNORECASE)


def warnings_for(tool: ReadyTool, enabled_in_account: int) -> Iterator[str]:
    definition = tool.definition
    if enabled_in_account > RECOMMENDED_TOOLS:
        yield (
            f"This account has {enabled_in_account} enabled tools. With more than "
            f"{RECOMMENDED_TOOLS}, a model picks the right one less often."
        )
    if definition.request_template and tool.compiled.body is None:
        yield "A GET request has no body, so request_template is ignored."
    if unsent := _unsent(tool):
        yield f"These parameters are never sent, as no template uses them: {', '.join(unsent)}."
    if found := _KEY_IN_URL.search(definition.endpoint_url):
        yield (
            f"'{found[1]}' in endpoint_url looks like a credential, and all staff can read the "
            "URL. Use the auth_type api_key with the location query."
        )


def _unsent(tool: ReadyTool) -> list[str]:
    compiled = tool.compiled
    if compiled.body is None and tool.definition.send_arguments:
        return []
    used = compiled.url.variables.union(compiled.body.variables if compiled.body else ())
    return [name for name in compiled.names if name not in used]
