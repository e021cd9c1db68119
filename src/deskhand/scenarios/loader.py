"""Loads scenarios from YAML text or files, and validates the names that they use."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from deskhand.base.errors import Invalid, TooLarge
from deskhand.base.jsontext import JsonObject
from deskhand.base.validation import validated
from deskhand.conversations.variables import is_too_large
from deskhand.import_export.configuration.loader import YamlSource, field_path
from deskhand.import_export.configuration.schema import SECTIONS
from deskhand.scenarios.definition import CannedAnswer, Scenario, ScenarioFile
from deskhand.scenarios.sandbox import AccountSetup
from deskhand.tools.fields.slugs import BUILT_IN

MAX_BYTES = 5 * 1024 * 1024
_FILE_KEYS = ("version", "configuration")

SUFFIXES = (".yaml", ".yml")

_NamedCalls = Iterator[tuple[str, JsonObject, str, bool]]


@dataclass(frozen=True)
class LoadedFile:
    """A file of scenarios on disk."""

    path: Path
    source: YamlSource
    content: ScenarioFile

    def configuration(self) -> Path | None:
        """Return the path of the configuration file that it tests, if it names one."""
        if not self.content.configuration:
            return None
        file = self.path.parent / self.content.configuration.replace("\\", "/")
        if not file.is_file():
            raise self.source.error_at(f"There is no file {file}.", "configuration")
        return file

    def check_against(self, setup: AccountSetup) -> None:
        """Refuse unknown names in any of its scenarios, with the line of the first."""
        lines = self.source.document.lines
        for number, scenario in enumerate(self.content.completed()):
            try:
                check_names(setup, scenario)
            except Invalid as error:
                path = field_path(error)
                own = ("scenarios", number, *path)
                inside = own[:4] in lines  # else the file says it for all, or is one scenario
                raise self.source.error_at(error.message, *(own if inside else path)) from None


def read_scenarios(data: bytes, name: str) -> ScenarioFile:
    return _validate_file(_parse_source(data, name))


def _parse_source(data: bytes, name: str) -> YamlSource:
    if len(data) > MAX_BYTES:
        raise TooLarge("A file of scenarios may have at most 5 MB. Split it.", field=name)
    return YamlSource.parse(name, data)


def _validate_file(source: YamlSource) -> ScenarioFile:
    values = source.document.value
    if not isinstance(values, dict):
        raise source.error_at("Give one scenario, or a list of them under 'scenarios'.")
    try:
        if "scenarios" in values:
            return validated(ScenarioFile, values)
        own = {key: value for key, value in values.items() if key not in _FILE_KEYS}
        shared = {key: values[key] for key in _FILE_KEYS if key in values}
        if isinstance(given := own.get("variables"), dict):
            # Here the one key serves both the configuration and the conversation. Each gets
            # the values that it can take.
            shared["variables"] = {k: v for k, v in given.items() if type(v) in (str, int, float)}
            own["variables"] = {k: v for k, v in given.items() if not is_too_large(v)}
        return validated(ScenarioFile, shared | {"scenarios": [validated(Scenario, own)]})
    except Invalid as error:
        raise source.error_at(error.message, *field_path(error)) from None


def find_scenarios(paths: Sequence[Path]) -> list[LoadedFile]:
    """Load the scenario files at or below these paths, each once. Skip configurations."""
    files: dict[str, Path] = {}
    for path in paths:
        for file in _files_in(path) if path.is_dir() else [path]:
            files.setdefault(os.path.realpath(file), file)
    sources = {file: _parse_source(_content(file), str(file)) for file in files.values()}
    found = [
        LoadedFile(file, source, _validate_file(source))
        for file, source in sources.items()
        if not _is_configuration(source.document.value)
    ]
    if not found:
        places = ", ".join(map(str, paths))
        raise Invalid(f"There are no scenarios in {places}. Their files end in .yaml or .yml.")
    return found


def _files_in(folder: Path) -> Iterator[Path]:
    for file in sorted(folder.rglob("*")):
        hidden = any(part.startswith(".") for part in file.relative_to(folder).parts)
        if file.suffix.lower() in SUFFIXES and not hidden and not file.is_dir():
            yield file


def _content(file: Path) -> bytes:
    try:
        with file.open("rb") as stream:
            return stream.read(MAX_BYTES + 1)
    except OSError as error:
        raise Invalid(f"{file} cannot be read: {error.strerror}.") from None


def check_names(setup: AccountSetup, scenario: Scenario) -> None:
    """Refuse unknown names. A misspelt tool or argument would pass for one that was not sent."""
    setup.assistant_named(scenario.assistant)
    parameters = {tool.spec.name: tool.policy.properties.keys() for tool in setup.tools}
    # A start tool that is gone fails the run instead, where that change can be accepted.
    triggered = {call.tool for call in scenario.at_start or ()} - {*parameters, *BUILT_IN}
    for slug, arguments, place, needs_backend in _named_calls(scenario):
        built_in = set() if needs_backend else BUILT_IN
        if slug in built_in or (slug in triggered and place.startswith("backend")):
            continue
        if slug in BUILT_IN:
            raise Invalid("A built-in tool has no backend.", field=place)
        if slug not in parameters:
            choice = _list_choices({*parameters, *built_in})
            raise Invalid(f"There is no tool {slug}.{choice}", field=place)
        if unknown := sorted(arguments.keys() - parameters[slug]):
            choice = _list_choices(parameters[slug])
            raise Invalid(f"{slug} has no parameter {unknown[0]}.{choice}", field=place)


def _list_choices(names: Iterable[str]) -> str:
    listed = ", ".join(sorted(names))
    return listed and f" These exist: {listed}."


def tools_named(scenario: Scenario) -> set[str]:
    triggered = (*(scenario.at_start or ()), *(scenario.at_end or ()))
    return {slug for slug, *_ in _named_calls(scenario)} | {call.tool for call in triggered}


def _named_calls(scenario: Scenario) -> _NamedCalls:
    """Yield a tool, its arguments, the place, and whether that place needs a tool's backend."""
    yield from _named_answers(scenario.backend, "backend")
    for number, step in enumerate(scenario.conversation):
        yield from _named_answers(step.lookups, f"conversation.{number}.lookups")
        if expect := step.expect:
            place = f"conversation.{number}.expect"
            for n, call in enumerate(expect.calls):
                yield call.tool, call.arguments, f"{place}.calls.{n}", call.has_snapshot
            for slug in expect.not_called:
                yield slug, {}, f"{place}.not_called", False
            for refusal in expect.refused:
                yield refusal.tool, refusal.arguments, f"{place}.refused", False
            for asked in expect.confirmation:
                yield asked.tool, asked.arguments, f"{place}.confirmation", False


def _named_answers(by_slug: Mapping[str, list[CannedAnswer]], place: str) -> _NamedCalls:
    for slug, answers in by_slug.items():
        arguments = {name: None for answer in answers for name in answer.when}
        yield slug, arguments, f"{place}.{slug}", True


def _is_configuration(top: object) -> bool:
    return isinstance(top, dict) and "version" in top and set(top) <= {"version", *SECTIONS}
