"""Routes that list, answer and dismiss gaps, and that add an answer's scenario."""

from typing import Annotated
from uuid import UUID

from fastapi import APIRouter, Query, Response

from deskhand.analytics.gaps import answers, store
from deskhand.analytics.gaps.answers import NewAnswer
from deskhand.analytics.gaps.drafts import (
    NEWEST_QUESTIONS,
    answer_document,
    draft_answer,
    read_answer,
)
from deskhand.analytics.gaps.reasons import read_reasons
from deskhand.analytics.gaps.store import GapStatus
from deskhand.analytics.statistics import load_statistics
from deskhand.assistants.assignable import assistant_names, list_assignable
from deskhand.base.errors import Invalid
from deskhand.base.pagination import PageRequest
from deskhand.base.secrets import digest
from deskhand.base.validation import MAX_ID, Id, validated
from deskhand.console.overview.formats import Formats
from deskhand.console.scenarios.routes import run_saved
from deskhand.console.shell.context import Admin, RequestContext, Staff
from deskhand.console.shell.translation import N_
from deskhand.scenarios.from_gap import add_gap_scenario, find_gap_scenario

router = APIRouter(prefix="/gaps")

_PAGE_SIZE = 25
_DAYS = 30  # for which tools and rules are ranked
_Cursor = Annotated[int | None, Query(ge=0, le=MAX_ID)]


@router.get("")
async def list_gaps(ctx: Staff, status: GapStatus = "open", cursor: _Cursor = None) -> Response:
    page = await store.list_gaps(ctx.app, ctx.account_id, PageRequest(cursor, _PAGE_SIZE), status)
    tools = (await ctx.db.read(list_assignable, ctx.account_id)).tools
    return ctx.render(
        "gaps/list.html",
        tool_titles={each.id: each.title for each in tools},
        status=status,
        page=page,
        reasons=await ctx.db.read(read_reasons, page.items),
        days=_DAYS,
        figures=await load_statistics(ctx.db, ctx.account_id, _DAYS),
        show=Formats(ctx.language),
    )


@router.get("/{id}")
async def show_gap(
    ctx: Staff, id: Id, cursor: _Cursor = None, reply: UUID | None = None
) -> Response:
    gap = await ctx.db.read(store.get_gap, ctx.account_id, id)
    document = await ctx.db.read(answer_document, gap)
    saved = draft = scenario_id = None
    if document and gap.status == "answered":
        saved = await ctx.db.read(read_answer, document)
        scenario_id = await ctx.db.read(find_gap_scenario, ctx.account_id, saved.question)
    elif ctx.is_admin and gap.status != "dismissed":
        draft = await draft_answer(ctx.app, ctx.account_id, id, reply)
    window = PageRequest(cursor, NEWEST_QUESTIONS)
    return ctx.render(
        "gaps/gap.html",
        gap=gap,
        document=document,
        saved=saved,
        scenario_id=scenario_id,
        draft=draft,
        is_first_page=cursor is None,
        page=await ctx.db.read(store.list_questions, ctx.account_id, id, window),
        assistants=await ctx.db.read(assistant_names, ctx.account_id),
        show=Formats(ctx.language),
    )


@router.post("/{id}/answer")
async def answer(ctx: Admin, id: Id) -> Response:
    new = await _read_form(ctx)
    if details := await answers.find_remaining_details(ctx.app, ctx.account_id, id, new):
        listed = "; ".join(details)
        if (await ctx.form()).get("confirmed") != digest(listed):
            question = ctx._(
                "This looks personal: {details}. Any customer could be told it. Save it anyway?",
                details=listed,
            )
            return ctx.ask(question, digest(listed))
    gap = await answers.answer_gap(ctx.app, ctx.actor, id, new)
    return ctx.done(f"/gaps/{gap.id}", ctx._("The answer was added to the knowledge."))


@router.post("/{id}/dismiss")
async def dismiss(ctx: Admin, id: Id) -> Response:
    await ctx.db.write(answers.dismiss_gap, ctx.actor, id)
    return ctx.done("/gaps", ctx._("The gap was dismissed."))


@router.post("/{id}/reopen")
async def reopen(ctx: Admin, id: Id) -> Response:
    gap = await ctx.db.write(answers.restore_gap, ctx.actor, id)
    return ctx.done(f"/gaps/{gap.id}")


@router.post("/{id}/scenario")
async def add_scenario(ctx: Admin, id: Id) -> Response:
    return await run_saved(ctx, await ctx.db.write(add_gap_scenario, ctx.account_id, id))


async def _read_form(ctx: RequestContext) -> NewAnswer:
    form = await ctx.form()
    values: dict[str, object] = {name: form.get(name, "") for name in ("question", "text")}
    values["wordings"] = [line for line in form.get("wordings", "").splitlines() if line.strip()]
    if readers := form.get("readers"):
        values["assistant_ids"] = form.getlist("assistant_ids") if readers == "chosen" else None
        if values["assistant_ids"] == []:
            raise Invalid(N_("Tick at least one assistant."), field="assistant_ids")
    return validated(NewAnswer, values)
