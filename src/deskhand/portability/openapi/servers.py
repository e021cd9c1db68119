"""Works out an operation's URL from its servers and its path."""

import re
from collections.abc import Mapping
from urllib.parse import quote

from deskhand.base.errors import Invalid
from deskhand.portability.openapi.document import Operation, as_object, as_text

VARIABLE = re.compile(r"\{([^{}]+)\}")
_COLON_VARIABLE = re.compile(r"(?<=/):([A-Za-z_][\w-]*)(?=/|$|\.\w+$)")
_ABSOLUTE = re.compile(r"https?://[^/?#{}\s]+(?P<path>/[^?#{}]*)?", re.IGNORECASE)
_GIVE_ONE = "Give a base URL, such as https://api.example.com."


def checked_base_url(base_url: str | None) -> str | None:
    url = (base_url or "").strip().rstrip("/")
    if url and not _ABSOLUTE.fullmatch(url):
        raise Invalid("Write it as https://api.example.com/v1, with no query.", field="base_url")
    return url or None


def server_of(operation: Operation, base_url: str | None) -> str:
    """Return the server's URL, or `base_url`. A bare host there completes a relative server."""
    urls = _declared_servers(operation)
    usable = [url for url in urls if _ABSOLUTE.fullmatch(url)]
    if base_url:
        is_bare = base_url.count("/") == len("//")
        if is_bare and urls and not usable and "//" not in urls[0] and "{" not in urls[0]:
            return f"{base_url}/{urls[0].lstrip('./')}".rstrip("/")
        return base_url
    if usable:
        return min(usable, key=lambda url: not url.lower().startswith("https")).rstrip("/")
    if any(urls):
        raise Invalid(f"The server '{urls[0][:200]}' is not a full address. {_GIVE_ONE}")
    raise Invalid(f"The description names no server. {_GIVE_ONE}")


def path_of(operation: Operation) -> str:
    """Return the operation's path, with `/:id` corrected to `/{id}`.

    A fragment is dropped, since it only serves to describe one route twice.
    """
    path = "/" + operation.path.partition("#")[0].removeprefix("/")
    return _COLON_VARIABLE.sub(r"{\1}", path)


def url_template(server: str, path: str, parameters: Mapping[str, str]) -> str:
    """Return the URL as a template. Only our own parameter names become Liquid."""
    pieces = VARIABLE.split(path)
    pieces[::2] = map(_literal, pieces[::2])
    pieces[1::2] = ["{{ " + parameters[name] + " }}" for name in pieces[1::2]]
    return server + "".join(pieces)


def _literal(text: str) -> str:
    return quote(text, safe="%/:@!$&'()*+,;=?")


def _declared_servers(operation: Operation) -> list[str]:
    if not operation.document.is_swagger:
        return [_expand_variables(as_object(server)) for server in operation.inherited("servers")]
    root, schemes = operation.document.root, operation.inherited("schemes")
    scheme = "http" if "http" in schemes and "https" not in schemes else "https"
    host, path = as_text(root.get("host")), as_text(root.get("basePath"))
    return [f"{scheme}://{host}/{path.lstrip('/')}" if host else path]


def _expand_variables(server: Mapping[str, object]) -> str:
    variables = as_object(server.get("variables"))

    def default(found: re.Match[str]) -> str:
        value = as_object(variables.get(found[1])).get("default")
        return found[0] if value is None else as_text(value)

    url = VARIABLE.sub(default, as_text(server.get("url")))
    return f"https:{url}" if url.startswith("//") else url
