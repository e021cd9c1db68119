"""Validates the tools, parameters and assistant that a scenario names."""

from collections.abc import Iterable, Iterator

from deskhand.base.errors import Invalid
from deskhand.base.jsontext import JsonObject
from deskhand.scenarios.definition import Scenario
from deskhand.scenarios.stage import Stage
from deskhand.tools.slugs import BUILT_IN


def check_names(setup: Stage, scenario: Scenario) -> None:
    """Refuse unknown names. A misspelt tool or argument would pass for one that was not sent."""
    setup.assistant_named(scenario.assistant)
    parameters = {tool.spec.name: tool.policy.properties.keys() for tool in setup.tools}
    # A start tool that is gone fails the run instead, where that change can be accepted.
    triggered = {call.tool for call in scenario.at_start or ()} - {*parameters, *BUILT_IN}
    for slug, arguments, place, needs_backend in _named_calls(scenario):
        built_in = set() if needs_backend else BUILT_IN
        if slug in triggered and place.startswith("backend"):
            continue
        if slug in built_in:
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


def _named_calls(scenario: Scenario) -> Iterator[tuple[str, JsonObject, str, bool]]:
    """Yield a tool, its arguments, the place, and whether that place needs a tool's backend."""
    for slug, answers in scenario.backend.items():
        arguments = {name: None for answer in answers for name in answer.when}
        yield slug, arguments, f"backend.{slug}", True
    for number, step in enumerate(scenario.conversation):
        if expect := step.expect:
            place = f"conversation.{number}.expect"
            for n, call in enumerate(expect.calls):
                yield call.tool, call.arguments, f"{place}.calls.{n}", call.has_snapshot
            for slug in expect.not_called:
                yield slug, {}, f"{place}.not_called", False
            if asked := expect.confirmation:
                yield asked.tool, asked.arguments, f"{place}.confirmation", False
