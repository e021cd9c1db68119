"""The work of `deskhand test`: check everything, then play every scenario with every model."""

from collections.abc import Sequence
from contextlib import AsyncExitStack, aclosing
from dataclasses import dataclass, replace
from pathlib import Path

from deskhand.app.trial import trial_of
from deskhand.app.wiring import open_services
from deskhand.base.egress import Egress
from deskhand.base.errors import Invalid
from deskhand.base.settings import Settings, load_settings
from deskhand.cli.choosing import choose_account
from deskhand.cli.dialogue import quieten_log
from deskhand.cli.output import inert, remark, say, stderr
from deskhand.cli.preparing import prepare_embedder
from deskhand.cli.test_models import _build_named_models, _prepare_models, _settings_for_model
from deskhand.cli.test_report import show_comparison, show_latest_run, show_summary
from deskhand.llm.embedding import open_embedder
from deskhand.llm.models import Models
from deskhand.scenarios.definition import Scenario
from deskhand.scenarios.files import SUFFIXES, Found, find_scenarios
from deskhand.scenarios.junit import junit_xml
from deskhand.scenarios.running import run_scenario
from deskhand.scenarios.scoring import Record, Score
from deskhand.scenarios.stage import Stage, open_stage
from deskhand.services import Services


@dataclass(frozen=True)
class RunOptions:
    paths: list[Path]
    account: int | None
    config: Path | None
    tags: list[str]
    models: list[str]
    repeat: int
    junit: Path | None


@dataclass(frozen=True)
class _Case:
    file: str
    scenario: Scenario
    stage: Stage


async def run_scenarios(options: RunOptions) -> bool:
    """Play the scenarios and print the results. Return whether all passed."""
    settings = load_settings()
    quieten_log(settings)
    files = _with_tags(find_scenarios(options.paths), options.tags)
    names: Sequence[str | None] = list(dict.fromkeys(options.models)) or [None]
    scores: list[Score] = []
    async with AsyncExitStack() as stack:
        egress = await stack.enter_async_context(aclosing(Egress(settings.allow_hosts)))
        if embedder := open_embedder(settings):
            stack.push_async_callback(embedder.aclose)
        candidates = [
            await stack.enter_async_context(
                aclosing(_build_named_models(name, settings, egress, embedder))
            )
            for name in names
        ]
        if options.models and not settings.model:  # a URL without a model would be refused
            settings = _settings_for_model(settings, options.models[0])
        cases = await _cases(
            stack, settings, files, options, candidates[0] if options.models else None
        )
        _write_junit(options.junit, scores)  # a path that cannot be written shows now
        for name, models in zip(names, candidates, strict=True):
            if name:
                say(f"\nModel {name}" if scores else f"Model {name}", "bold")
            scores.append(Score(name, await _play(cases, models, options.repeat)))
            await models.aclose()  # two local models may not fit into memory
            show_summary(scores[-1], options.repeat)
            _write_junit(options.junit, scores)
    if options.models:
        show_comparison(scores)
    return not any(score.failed for score in scores)


def _with_tags(files: list[Found], tags: list[str]) -> list[Found]:
    known = {tag for file in files for each in file.content.scenarios for tag in each.tags}
    if unknown := set(tags) - known:
        choice = f" Use: {', '.join(sorted(known))}." if known else ""
        raise Invalid(f"No scenario has the tag {min(unknown)}.{choice}", field="--tag")
    return [file for file in files if _chosen(file, tags)]


def _chosen(file: Found, tags: list[str]) -> list[Scenario]:
    return [each for each in file.content.completed() if not tags or set(tags) & set(each.tags)]


async def _cases(
    stack: AsyncExitStack,
    settings: Settings,
    files: list[Found],
    options: RunOptions,
    only: Models | None,
) -> list[_Case]:
    """Pair each scenario with its installation. Files that test the same one share it."""
    stages: dict[object, Stage] = {}
    cases = []
    for file in files:
        config = options.config or (file.configuration() if options.account is None else None)
        variables = file.content.variables
        target = config and (config.resolve(), frozenset(variables.items()))
        if target not in stages:
            if config:
                remark(f"Setting up {config}.")
                trial = trial_of(settings, config, variables, _prepare_search)
                app, account_id = await stack.enter_async_context(trial)
            else:
                app = await stack.enter_async_context(open_services(settings))
                account_id = await app.db.read(choose_account, options.account)
                await _prepare_search(app)
            stages[target] = await stack.enter_async_context(open_stage(app, account_id, only))
        file.check_against(stages[target])
        cases += [
            _Case(str(file.path), each, stages[target]) for each in _chosen(file, options.tags)
        ]
    return cases


async def _prepare_search(app: Services) -> None:
    await prepare_embedder(app.knowledge.index.embedder)


async def _play(cases: list[_Case], models: Models, repeat: int) -> list[Record]:
    await _prepare_models(
        (each.stage.assistant_named(each.scenario.assistant) for each in cases), models
    )
    records: list[Record] = []
    total = str(len(cases) * repeat)
    for before, case in enumerate(cases):
        stage = replace(case.stage, app=replace(case.stage.app, models=models))
        records.append(record := Record(case.file, case.scenario.name))
        for number in range(before * repeat + 1, (before + 1) * repeat + 1):
            position = f"[{number:>{len(total)}}/{total}]"
            with stderr.status(inert(f"{position} {record.name}")):
                record.runs.append(await run_scenario(stage, case.scenario))
            show_latest_run(record, position)
    return records


def _write_junit(file: Path | None, scores: list[Score]) -> None:
    if file is None:
        return
    if file.suffix.lower() in SUFFIXES:
        raise Invalid(f"This would overwrite {file}. Name an .xml file.", field="--junit")
    try:
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(junit_xml(scores))
    except OSError as error:
        raise Invalid(f"{file} cannot be written: {error.strerror}.", field="--junit") from None
