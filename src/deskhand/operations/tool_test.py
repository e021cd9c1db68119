"""Tests a tool as a conversation would call it: with its lookups, its rules and its confirmation.

`tools/editor/probe.py` has the request and the report.
"""

import asyncio
from dataclasses import dataclass, replace
from uuid import uuid4
from zoneinfo import ZoneInfo

import sqlalchemy as sa

from deskhand.actions import verdicts
from deskhand.actions.facts import list_suppliers
from deskhand.actions.summary import QUESTION_SENTENCES, build_summary, for_wordings
from deskhand.assistants.store import list_assistants
from deskhand.base.db import Database
from deskhand.base.egress import Egress
from deskhand.base.errors import Invalid, errors_in_field
from deskhand.base.jsontext import JsonObject
from deskhand.base.pagination import PageRequest
from deskhand.base.secrets import Vault
from deskhand.conversations.phrasebook import Phrasebook
from deskhand.tools import store
from deskhand.tools.arguments.files import with_file_names
from deskhand.tools.compiled import ReadyTool
from deskhand.tools.editor.preview import sample_transcript, validate_samples
from deskhand.tools.editor.probe import Probe, ProbeReport, ProbeRun, build_report, tool_under_test
from deskhand.tools.editor.sample_files import sample_contents
from deskhand.tools.editor.samples import given_arguments, sample_scope
from deskhand.tools.fields.safety import bound_constants
from deskhand.tools.http.tool import HttpTool
from deskhand.tools.interface import CallContext, Result, Tool
from deskhand.tools.manage import check_references
from deskhand.tools.mcp.tool import McpTool
from deskhand.tools.rules.judge import judge_call, judge_result
from deskhand.tools.rules.ruling import Ruling
from deskhand.tools.traces import record_call

_DRY_RUN = Result("refused", "Nothing was sent, as this test only checks the rules.")


async def probe_tool(
    db: Database, vault: Vault, egress: Egress, account_id: int, probe: Probe
) -> ProbeReport:
    """Call a saved or unsaved tool at most once, record the trace, and report what happened."""
    tool = await tool_under_test(db, vault, account_id, probe)
    for field, url in tool.addresses.items():
        with errors_in_field(field):
            egress.check_url(url)
    await db.read(check_references, vault, account_id, tool)
    phrasebook = await db.read(first_phrasebook, vault, account_id, probe.language)
    stored = await db.read(store.enabled_tools, vault, account_id)
    others = {each.slug: _callable(each, egress, db) for each in stored}
    test = _Test(tool, _callable(tool, egress, db), others, probe, account_id, phrasebook)
    run = await test.run()
    if not probe.dry_run or run.ruling.lookups:
        await db.write(
            record_call,
            account_id=account_id,
            conversation_id=None,
            call_seq=None,
            tool=tool.slug,
            tool_id=probe.tool_id,
            arguments=with_file_names(run.arguments, tool.compiled.files),
            result=run.for_model,
            ruling=run.ruling,
        )
    return await asyncio.to_thread(build_report, tool, run, phrasebook)


def first_phrasebook(
    conn: sa.Connection, vault: Vault, account_id: int, language: str | None = None
) -> Phrasebook:
    """Return the language, sentences and zone that a test uses: those of the first assistant."""
    for assistant in list_assistants(conn, vault, account_id, PageRequest(limit=1)).items:
        return assistant.definition.phrasebook(language)
    return Phrasebook.of("en", {}, ZoneInfo("UTC"), language)


def _callable(tool: ReadyTool, egress: Egress, db: Database) -> Tool:
    return McpTool(tool, egress, db) if tool.definition.mcp else HttpTool(tool, egress)


@dataclass(frozen=True)
class _Test:
    tool: ReadyTool
    caller: Tool
    others: dict[str, Tool]  # the account's enabled tools, by slug
    probe: Probe
    account_id: int
    phrasebook: Phrasebook

    async def run(self) -> ProbeRun:
        given = given_arguments(self.tool, self.probe)
        try:
            arguments = await asyncio.to_thread(self._complete, given)
        except Invalid as error:
            invalid = Result("invalid", error.message)
            return ProbeRun(given, invalid, invalid, Ruling())
        ruling = await self._judge(arguments)
        run = ProbeRun(arguments, None, _DRY_RUN, ruling, is_empty=not given)
        if ruling.objection:
            run = replace(run, for_model=self._refusal(ruling))
        else:
            run = replace(run, confirmation=self._confirmation(arguments, ruling))
        # A read is sent against the rules too, as its response is what rules are built from.
        if self.probe.dry_run or (ruling.objection and self.tool.definition.writes):
            return run
        run = replace(run, result=(result := await self._send(run)))
        if ruling.objection:
            return replace(run, for_model=replace(run.for_model, attempts=result.attempts))
        ruling = await asyncio.to_thread(judge_result, self.caller, ruling, result)
        shown = verdicts.withhold(self.caller, result, ruling, list_suppliers(ruling, self.others))
        return replace(run, ruling=ruling, for_model=shown)

    def _complete(self, given: JsonObject) -> JsonObject:
        """Return the arguments to send. A test without any only shows that the API is reached."""
        tool, transcript = self.tool, sample_transcript(self.tool)
        if not given:
            return transcript | bound_constants(tool.definition.bound)
        declared = {k: v for k, v in transcript.items() if k in tool.compiled.properties}
        return transcript | validate_samples(tool, declared | given)

    async def _judge(self, arguments: JsonObject) -> Ruling:
        own = self.tool.definition
        zone, language = self.phrasebook.zone, self.phrasebook.assistants_language
        scope = sample_scope(self.tool, self.probe, arguments, zone, language)
        if not (own.rules or own.lookups or own.confirmation_template or self.probe.contact):
            return Ruling(scope)  # a bound value may be left empty, like any other
        return await judge_call(self.caller, scope, self.others, CallContext(self.account_id))

    def _refusal(self, ruling: Ruling) -> Result:
        return verdicts.against_rules(ruling, list_suppliers(ruling, self.others)).result

    def _confirmation(self, arguments: JsonObject, ruling: Ruling) -> str | None:
        """Return the question for the customer, or else the request that staff would approve."""
        spec, policy = self.tool.spec, self.tool.policy
        if policy.approval == "none" and not ruling.staff_reasons:
            return None
        asks = policy.approval == "customer"
        summary = build_summary(spec, policy, arguments, ruling.confirmation, {}, for_customer=asks)
        if not asks:
            return summary.render(for_wordings(self.phrasebook.for_staff(), [summary]))
        book = for_wordings(self.phrasebook, [summary], *QUESTION_SENTENCES)
        return "\n\n".join([book.say("confirm"), summary.render(book), book.say("confirm_how")])

    async def _send(self, run: ProbeRun) -> Result:
        context = CallContext(self.account_id, idempotency_key=str(uuid4()), scope=run.ruling.scope)
        context = replace(context, files=sample_contents(run.arguments, self.tool.compiled.files))
        if isinstance(http := self.caller, HttpTool):
            return await http.call(run.arguments, context, retrying=False, allow_empty=run.is_empty)
        return await self.caller.run(run.arguments, context)
