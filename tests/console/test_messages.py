"""Every message in the source has its German, and none speaks the API's language on the screen.

A literal counts as a message if it reads like English, unless it is listed here as something else.
"""

import ast
import re
from collections.abc import Iterator
from functools import cache

import pytest

from deskhand.assistants.definition import AssistantDefinition
from deskhand.channels.registry import KINDS
from deskhand.console.shell.translation import CONSOLE_DIR, catalog, translate, translate_message
from deskhand.knowledge.definition import DocumentFields
from deskhand.knowledge.readers.interface import skip_warnings
from deskhand.tools.definition import ToolDefinition

SOURCE = CONSOLE_DIR.parent
PACKAGES = sorted(path.parent.name for path in SOURCE.glob("*/__init__.py"))

# Packages, files, and names at the top of a file, whose words never reach a console page.
FOR_PROGRAMS_AND_THE_COMMAND_LINE = (
    "api/",
    "app/",
    "cli/",
    "demo/",
    "base/etags.py",
    "base/file_serving.py",
    "base/installation.py",
    "base/metrics.py",
    "base/migrations/",
    "base/secrets.py",
    "base/settings.py",
    "base/spans/",
    "base/egress/policy.py:_parse_entry",
    "channels/widget/identity.py",
    "channels/widget/limits.py",
    "channels/widget/links.py",
    "channels/widget/visitors.py",
    "llm/embedding/factory.py",
    "operations/backup.py",
    "operations/backup_file.py",
    "operations/doctor.py",
    "operations/key_rotation.py",
    "import_export/configuration/",
    "scenarios/loader.py:LoadedFile",
    "scenarios/loader.py:find_scenarios",
    "scenarios/reports.py",
)
FOR_THE_MODEL = (
    "actions/results.py:_STILL_UNKNOWN",
    "actions/file_arguments.py",
    "actions/runner.py",
    "actions/verdicts.py",
    "assistants/toolbox.py",
    "assistants/attachments.py",
    "assistants/customer_context.py",
    "assistants/history.py",
    "assistants/history_budget.py",
    "assistants/past_conversations.py",
    "assistants/prompt.py",
    "assistants/reply_review.py:_UNLESS_IN_AN_IMAGE",
    "assistants/suggestions.py:_STILL_RUNNING",
    "keyless/",
    "language/common_words.py",
    "knowledge/readers/attachment.py",
    "knowledge/readers/interface.py:DAMAGED",
    "knowledge/readers/interface.py:TOO_LARGE",
    "knowledge/readers/interface.py:UNKNOWN_KIND",
    "language/detection.py",
    "language/keywords.py",
    "language/vocabulary/",
    "llm/embedding/remote.py",
    "llm/framing.py",
    "llm/interface.py",
    "llm/providers/portable.py",
    "llm/providers/schemas.py",
    "import_export/curl/parser.py:_infer_schema",
    "llm/local/native.py",
    "scenarios/model_check.py:_ASSISTANT",
    "scenarios/model_check.py:_SCENARIO",
    "scenarios/model_check.py:_TOOLS",
    "tools/arguments/files.py",
    "tools/arguments/local_times.py",
    "tools/http/response_text.py",
    "tools/mcp/client.py:_reply",
    "tools/editor/preview.py:_SAMPLE_TRANSCRIPT",
    "tools/truncation.py",
)
WITH_TRANSLATIONS_OF_THEIR_OWN = (
    "channels/widget/texts.py",
    "conversations/sentences.py",
    "notifications/senders.py:_TEXTS",
)
ELSEWHERE = FOR_PROGRAMS_AND_THE_COMMAND_LINE + FOR_THE_MODEL + WITH_TRANSLATIONS_OF_THEIR_OWN
# Texts that read like English, and that are not shown, or not as a message.
NO_MESSAGES = {
    "gzip, deflate",
    "noopener noreferrer nofollow",
    "Sends {} to {}.",
    "{} (not sent)",
    "YYYY-MM-DDThh:mm, in local time",
    "not a port",
    "not a host name",
    "the connection ended early",
    "The path leaves the repository.",
    "The embedder is slow.",
    "A sheet is missing.",
    "A slide is missing.",
}
# Calls whose arguments are for the log, for a bug's traceback, or for comparing.
_NOT_SHOWN = re.compile(
    r"log(ger)?\.(debug|info|warning|error|exception)|RuntimeError|AssertionError|Field|Refuse"
    r"|RateLimit|re\.\w+|.*\.(startswith|endswith|removeprefix|removesuffix|xpath|execute)"
)
_WORDS = re.compile(r"(?<![\w/.-])[A-Za-z][a-z]*[,:]? [a-z]{2,}|\{\} [a-z]{2,}.*\.$")
_NOT_ENGLISH = re.compile(
    r"\w\|\w|\(\?|^deskhand |:\{\}$|\b(SELECT|INSERT|DELETE FROM|PRAGMA)\b|^<\w|\{%|\w::\w"
)
_PLACE = re.compile(r"\{(\w+(:,)?)?\}")
_WITHIN_A_SENTENCE = r"(?:(?!\. ).)*"
_GAP = re.compile(r"(?<=[.?!:])\s+|(?<=^\{\}) (?=[A-Z])")


def _literals(node: ast.AST) -> Iterator[tuple[int, str]]:
    """Yield each text that could be shown, with {} for each value in it."""
    match node:
        case ast.Expr(value=ast.Constant()) | ast.Assert() | ast.Compare():
            return
        case ast.Attribute(value=ast.Constant(), attr="split"):
            return
        case ast.Call(func=func) if _NOT_SHOWN.fullmatch(ast.unparse(func)):
            return
        case ast.Dict(values=values):
            for value in values:
                yield from _literals(value)
        case ast.Constant(value=str(text)):
            yield node.lineno, _PLACE.sub("{}", text)
        case ast.JoinedStr(values=parts):
            pieces = (part.value if isinstance(part, ast.Constant) else "{}" for part in parts)
            yield node.lineno, "".join(pieces)
            for part in parts:
                if isinstance(part, ast.FormattedValue):
                    yield from _literals(part.value)
        case _:
            for child in ast.iter_child_nodes(node):
                yield from _literals(child)


def _name(statement: ast.stmt) -> str:
    match statement:
        case ast.Assign(targets=[ast.Name(id=name)]) | ast.AnnAssign(target=ast.Name(id=name)):
            return name
    return getattr(statement, "name", "")


def messages_in(source: str, path: str = "") -> Iterator[tuple[int, str]]:
    for statement in ast.parse(source).body:
        if f"{path}:{_name(statement)}" not in ELSEWHERE:
            for line, text in _literals(statement):
                if _WORDS.search(text) and not _NOT_ENGLISH.search(text):
                    yield line, text.strip()


@cache
def _entries() -> set[str]:
    return {_PLACE.sub("{}", text) for text in catalog("de")}


def has_german(text: str) -> bool:
    """Return whether entries make up the text. A value beside a sentence may be another message."""
    if text == "{}" or _fits(text):
        return True
    if text.endswith((".{}", "?{}")) and has_german(text[:-2]):
        return True
    for gap in _GAP.finditer(text):
        head, rest = text[: gap.start()], text[gap.end() :]
        leads_in = head.endswith(":") and f"{head} {{}}" in _entries()
        if (leads_in or head == "{}" or _fits(head)) and has_german(rest):
            return True
    return False


def _fits(text: str) -> bool:
    """An entry may spell out what the source puts together, so a part need only be in one."""
    pattern = re.compile(_WITHIN_A_SENTENCE.join(map(re.escape, text.split("{}"))))
    is_whole = not text[0].islower() and text[0] != "," and text.endswith((".", "?", "{}"))
    return any(map(pattern.fullmatch if is_whole else pattern.search, _entries()))


@pytest.mark.parametrize("package", PACKAGES)
def test_every_message_has_its_german(package):
    paths = [path.relative_to(SOURCE).as_posix() for path in (SOURCE / package).rglob("*.py")]
    lacking = [
        f"{path}:{line}: {text}"
        for path in sorted(paths)
        if not path.startswith(ELSEWHERE)
        for line, text in messages_in((SOURCE / path).read_text(), path)
        if not has_german(text) and text not in NO_MESSAGES
    ]

    assert not lacking, "Add these to console/messages/de.po:\n" + "\n".join(lacking)


@pytest.mark.parametrize(
    "source",
    [
        'raise Invalid("The moon is full.")',
        'raise ValueError(f"There is no tool {id}. The moon is full.")',
        'raise UpstreamError(f"{host} howls.")',
        'raise UpstreamError(f"{error.message} The moon is full.")',
        '_CURES = {401: "Try again later. The moon is full."}',
        "warnings.append(f\"Try again later. {cure or 'The moon is full.'}\")",
        'limits.require(7, "moons in a night")',
    ],
)
def test_a_message_without_german_is_found(source):
    assert not all(has_german(text) for _, text in messages_in(source))


@pytest.mark.parametrize(
    ("unit", "places", "where", "german"),
    [
        ("page", [3], "", "Seite 3"),
        ("column", ["C", "F"], ' of the sheet "Tea"', "Spalten C, F des Blatts „Tea“"),
        ("row", range(1, 13), ' of the sheet "Tea"', "9, 10 und 2 weitere des Blatts „Tea“"),
    ],
)
def test_a_warning_that_is_put_together_is_translated_whole(unit, places, where, german):
    (warning,) = skip_warnings(unit, places, "hidden.", where)

    assert translate_message("de", warning).endswith(f"{german}): ausgeblendet.")
    assert translate_message("en", warning) == warning


def test_the_list_of_exceptions_names_only_what_exists():
    for each in ELSEWHERE:
        path, _, name = each.partition(":")

        assert (SOURCE / path).exists(), each
        assert not name or name in map(_name, ast.parse((SOURCE / path).read_text()).body), each


def test_no_text_on_the_screen_names_a_field_of_the_api():
    shapes = [ToolDefinition, AssistantDefinition, DocumentFields]
    shapes += [kind.config for kind in KINDS.values()]
    names = {name for shape in shapes for name in shape.model_fields if "_" in name}
    texts = [*catalog("de").values(), *(translate("en", text) for text in catalog("de"))]

    assert [text for text in texts if names & set(re.findall(r"\w+", _PLACE.sub("", text)))] == []
