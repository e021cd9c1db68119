"""Maps security schemes to a tool's authentication. A description holds no credentials."""

from dataclasses import dataclass, field, replace
from urllib.parse import urljoin

from deskhand.base.errors import Invalid
from deskhand.base.jsontext import JsonObject
from deskhand.portability.openapi.document import Operation, as_list, as_object, as_text
from deskhand.tools.placement import wire_key


@dataclass(frozen=True)
class Auth:
    kind: str = "none"
    config: dict[str, str] = field(default_factory=dict)
    caveats: tuple[str, ...] = ()
    carriers: frozenset[tuple[str, str]] = frozenset()  # where the keys travel


def auth_of(operation: Operation, server: str) -> Auth:
    """Return the operation's authentication: the alternative that leaves the admin least to do."""
    document = operation.document
    given = operation.own.get("security", document.root.get("security"))
    alternatives = [as_object(each) for each in as_list(given)]
    components = as_object(document.root.get("components"))
    schemes = as_object(document.root.get("securityDefinitions", components.get("securitySchemes")))
    usable = []
    for together in filter(None, alternatives):
        found = [
            _map_scheme(document.resolve(schemes.get(name)), as_list(scopes), server)
            for name, scopes in together.items()
        ]
        if all(found):
            usable.append(_combine([auth for auth in found if auth], list(together)))
    if not alternatives or not all(alternatives):
        return Auth(carriers=frozenset(key for auth in usable for key in auth.carriers))
    if not usable:
        names = ", ".join(alternatives[0])[:200]
        raise Invalid(f"Its security scheme ({names}) is not defined, or is not supported.")
    return min(usable, key=lambda auth: len(auth.caveats))


def api_key(location: str, name: str) -> Auth:
    carriers = frozenset([wire_key(location, name)])
    if location == "cookie":
        caveat = f"The key travels as a cookie, so write it as {name}=VALUE."
        return Auth("api_key", {"name": "Cookie", "location": "header"}, (caveat,), carriers)
    return Auth("api_key", {"name": name, "location": location}, (), carriers)


def _combine(auths: list[Auth], names: list[str]) -> Auth:
    further = [f"It also needs the credential {name}. Add it under headers." for name in names[1:]]
    carriers = frozenset(key for auth in auths for key in auth.carriers)
    return replace(auths[0], caveats=(*auths[0].caveats, *further), carriers=carriers)


def _map_scheme(scheme: JsonObject, scopes: list[object], server: str) -> Auth | None:
    kind = as_text(scheme.get("type")).lower()
    if kind == "http":
        kind = as_text(scheme.get("scheme")).lower()
    if kind in ("basic", "bearer"):
        return Auth(kind)
    if kind == "apikey":
        return api_key(as_text(scheme.get("in")), as_text(scheme.get("name")))
    if kind not in ("oauth2", "openidconnect"):
        return None
    flow = as_object(as_object(scheme.get("flows")).get("clientCredentials"))
    if scheme.get("flow") == "application":
        flow = scheme
    if not (token_url := as_text(flow.get("tokenUrl"))):
        caveat = "The API signs people in with OAuth. Use a token that lasts: it is not renewed."
        return Auth("bearer", caveats=(caveat,))
    try:
        config = {"token_url": urljoin(f"{server}/", token_url)}
    except ValueError:
        raise Invalid(f"The token URL '{token_url[:200]}' is not valid.") from None
    return Auth("oauth2", config | ({"scope": " ".join(map(as_text, scopes))} if scopes else {}))
