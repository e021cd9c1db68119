"""Explains the result of a connection test, and says what to try next."""

from dataclasses import dataclass

from deskhand.base.jsontext import JsonObject
from deskhand.tools.definition import ToolDefinition
from deskhand.tools.http.content import status_line
from deskhand.tools.http.response import template_values
from deskhand.tools.interface import Result
from deskhand.tools.stored import ReadyTool

_BY_STATUS = {
    401: "The API does not accept the credentials. Check auth_type, and the token, key, password "
    "or secret.",
    403: "The API refuses the request. Check what the credentials may do. If it asks for a "
    "verified contact, note that a test sends no contact headers.",
    404: "Nothing was found at this URL. Check the path, and that the API is running.",
    405: "The API does not take this method here. Check http_method.",
    415: "The API does not take this body. Deskhand always sends JSON.",
    429: "The API limits the rate of requests. Try again later.",
}
_BY_CLASS = {
    2: "The API was reached and accepted the request.",
    3: "Redirects are not followed. Put the final address, from the Location header, into "
    "endpoint_url.",
    4: "The API rejects the request. The response's body may say why.",
    5: "The API failed. See the response's body and the API's own log.",
}
_BY_OUTCOME = {
    "failed": "The response's body says that the request failed.",
    "unknown": "The response's body has an error beside other data, so staff would have to check.",
}
_MAY_LACK_VALUES = {400, 404, 405, 422}


@dataclass(frozen=True)
class FieldWarning:
    message: str
    is_misspelt: bool  # and not merely absent from this one response


def field_warnings(
    tool: ReadyTool, arguments: JsonObject, status: int, body: str
) -> list[FieldWarning]:
    """Return a warning for each field that the templates read and this response lacks."""
    values, warnings = template_values(arguments, status, body), {}
    receipt = tool.compiled.receipt if tool.definition.writes else None
    for template in filter(None, [tool.compiled.response, receipt]):
        for field in template.missing_fields(values):
            if field.path.startswith("arguments"):
                continue  # it may be optional, and `correctness_warnings` checks the names
            if field.suggestion:
                message = f"The response has no {field.path}. You may mean {field.suggestion}."
                warnings[field.path] = FieldWarning(message, not field.is_optional)
            elif not field.is_optional:
                message = f"The response has no {field.path}, so nothing is printed for it."
                warnings[field.path] = FieldWarning(message, is_misspelt=False)
    return list(warnings.values())


def hint_for(definition: ToolDefinition, result: Result, *, left_empty: bool) -> str:
    """Explain a test's result. `left_empty` says that the tool's parameters got no values."""
    advice = " The parameters were left empty, so test with arguments too." if left_empty else ""
    if not result.attempts:
        lines = result.text.splitlines()
        # Below a list of problems stands a line that tells the model what to do.
        return " ".join(lines[:-1] or lines) + advice
    attempt = result.attempts[-1]
    if attempt.error or not attempt.response:
        may_have_acted = " The request was sent, so the API may have acted on it."
        return f"{attempt.error}{may_have_acted if result.outcome == 'unknown' else ''}"
    status = attempt.response["status"]
    meaning = _BY_STATUS.get(status) or _BY_CLASS.get(status // 100, _BY_CLASS[5])
    if status < 300 and result.outcome != "ok":
        meaning = _BY_OUTCOME.get(result.outcome, meaning)
    if status == 401 and definition.auth_type == "none" and not definition.secret:
        meaning = "The API asks for credentials. Set auth_type and auth_config, or a secret."
    if status == 401 and definition.auth_type == "oauth2":
        meaning = "The API does not accept the access token that was issued. Check the scope."
    return f"{status_line(status)}. {meaning}{advice if status in _MAY_LACK_VALUES else ''}"
