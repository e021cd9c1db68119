"""Finds the files of scenarios among paths, and knows the line of each scenario."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from deskhand.base.errors import Invalid
from deskhand.portability.configuration.loader import YamlSource, field_path
from deskhand.portability.configuration.schema import SECTIONS
from deskhand.scenarios.definition import ScenarioFile
from deskhand.scenarios.names import check_names
from deskhand.scenarios.reading import MAX_BYTES, scenarios_in, source_of
from deskhand.scenarios.stage import Stage

SUFFIXES = (".yaml", ".yml")


@dataclass(frozen=True)
class Found:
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

    def check_against(self, setup: Stage) -> None:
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


def find_scenarios(paths: Sequence[Path]) -> list[Found]:
    """Load the scenario files at or below these paths, each once. Skip configurations."""
    files: dict[str, Path] = {}
    for path in paths:
        for file in _files_in(path) if path.is_dir() else [path]:
            files.setdefault(os.path.realpath(file), file)
    sources = {file: source_of(_content(file), str(file)) for file in files.values()}
    found = [
        Found(file, source, scenarios_in(source))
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


def _is_configuration(values: object) -> bool:
    return (
        isinstance(values, dict) and "version" in values and set(values) <= {"version", *SECTIONS}
    )
