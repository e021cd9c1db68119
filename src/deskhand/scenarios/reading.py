"""Loads scenarios from YAML text or from files: one by itself, or several under `scenarios`."""

from deskhand.base.errors import Invalid, TooLarge
from deskhand.base.fields import validated
from deskhand.base.yamltext import parse_yaml_with_lines
from deskhand.portability.configuration.loader import YamlSource, field_path
from deskhand.scenarios.definition import Scenario, ScenarioFile

MAX_BYTES = 5 * 1024 * 1024
_FILE_KEYS = ("version", "configuration", "variables")


def read_scenarios(data: bytes, name: str) -> ScenarioFile:
    return scenarios_in(source_of(data, name))


def source_of(data: bytes, name: str) -> YamlSource:
    if len(data) > MAX_BYTES:
        raise TooLarge("A file of scenarios may have at most 5 MB. Split it.", field=name)
    try:
        return YamlSource(name, parse_yaml_with_lines(data))
    except Invalid as error:
        raise Invalid(error.message, field=name) from None


def scenarios_in(source: YamlSource) -> ScenarioFile:
    values = source.document.value
    if not isinstance(values, dict):
        raise source.error_at("Give one scenario, or a list of them under 'scenarios'.")
    try:
        if "scenarios" in values:
            return validated(ScenarioFile, values)
        own = {key: value for key, value in values.items() if key not in _FILE_KEYS}
        shared = {key: values[key] for key in _FILE_KEYS if key in values}
        return validated(ScenarioFile, shared | {"scenarios": [validated(Scenario, own)]})
    except Invalid as error:
        raise source.error_at(error.message, *field_path(error)) from None
