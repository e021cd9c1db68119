"""Refuses unknown names. A misspelt tool or argument would pass for one that was not sent."""

from collections.abc import Iterable, Iterator

from deskhand.base.errors import Invalid
from deskhand.base.jsontext import JsonObject
from deskhand.scenarios.definition import Scenario
from deskhand.scenarios.stage import Stage
from deskhand.tools.slugs import BUILT_IN


def check_names(stage: Stage, scenario: Scenario) -> None:
    stage.assistant_named(scenario.assistant)
    parameters = {tool.spec.name: tool.policy.properties.keys() for tool in stage.tools}
    for slug, arguments, place in _named_calls(scenario):
        built_in = set() if place.startswith("backend") else BUILT_IN
        if slug in built_in:
            continue
        if slug in BUILT_IN:
            raise Invalid("A built-in tool has no backend.", field=place)
        if slug not in parameters:
            choice = _choice({*parameters, *built_in})
            raise Invalid(f"There is no tool {slug}.{choice}", field=place)
        if unknown := sorted(arguments.keys() - parameters[slug]):
            choice = _choice(parameters[slug])
            raise Invalid(f"{slug} has no parameter {unknown[0]}.{choice}", field=place)


def _choice(names: Iterable[str]) -> str:
    listed = ", ".join(sorted(names))
    return listed and f" These exist: {listed}."


def _named_calls(scenario: Scenario) -> Iterator[tuple[str, JsonObject, str]]:
    for slug, answers in scenario.backend.items():
        yield slug, {name: None for answer in answers for name in answer.when}, f"backend.{slug}"
    for number, exchange in enumerate(scenario.conversation):
        if expect := exchange.expect:
            place = f"conversation.{number}.expect"
            for n, call in enumerate(expect.calls):
                yield call.tool, call.arguments, f"{place}.calls.{n}"
            for slug in expect.not_called:
                yield slug, {}, f"{place}.not_called"
            if asked := expect.confirmation:
                yield asked.tool, asked.arguments, f"{place}.confirmation"
