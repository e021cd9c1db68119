"""Gets one usable reply from an assistant's models, and asks again after a slip."""

from collections.abc import Awaitable, Callable
from dataclasses import replace
from functools import partial

from deskhand.assistants.attachments import with_file_contents
from deskhand.assistants.budget import count_toward_account_limit, require_account_tokens
from deskhand.assistants.failover import Answer, Candidate, Failover, RetryPolicy
from deskhand.assistants.prompt import in_customers_language
from deskhand.assistants.reply_review import NO_ANSWER, ReplyReview
from deskhand.assistants.reply_stream import ReplyStream
from deskhand.assistants.store import Assistant
from deskhand.base import metrics
from deskhand.base.errors import Invalid, UpstreamError
from deskhand.base.logs import logger
from deskhand.conversations.feed import ReplyDraft
from deskhand.llm.health import ModelHealth
from deskhand.llm.interface import CustomerSaid, Model, ModelReply, ModelRequest, ServerSaid, Usage
from deskhand.llm.markup import opens_with_reasoning, strip_reasoning
from deskhand.services import Services

MAX_CORRECTIONS = 2
_BRIEF_SECONDS, _BRIEF_ATTEMPTS = 30, 3


async def request_reply(
    app: Services,
    assistant: Assistant,
    request: ModelRequest,
    draft: ReplyDraft | None,
    policy: RetryPolicy | None,
    usage: dict[str, Usage],
) -> ModelReply:
    """Return a reply that has passed the review, streamed if there is a draft.

    The model is told of each slip in a note that is not stored. Without a policy, a failed request
    is retried only briefly. What each model uses is added to `usage`, even if this raises.
    """
    seconds = min(app.settings.model_retry_seconds, _BRIEF_SECONDS)
    policy = policy or RetryPolicy(seconds, _BRIEF_ATTEMPTS)
    request = await with_file_contents(app, request)
    review, notes = ReplyReview(request), list[ServerSaid]()
    may_call, was_questioned = request.may_call, False
    while True:
        asked = request
        if notes:
            asked = replace(request, history=[*request.history, *notes], may_call=may_call)
        answer = await _send(app, assistant, asked, review, draft, policy)
        written, stream, name = answer.reply, answer.stream, answer.model.name
        usage[name] = usage[name] + written.usage if name in usage else written.usage
        reply = replace(written, text=strip_reasoning(written.text).rstrip())
        is_emptied = bool(written.text and not reply.text and not reply.calls)
        objection = NO_ANSWER if is_emptied else review.object_to(reply, is_first=not notes)
        # Another time zone may really be meant, so this is asked only once.
        question = None if was_questioned else review.question_offsets(reply)
        note = objection.for_model if objection else question
        if note is None:
            break
        if stream:
            stream.discard()
        if objection and len(notes) >= MAX_CORRECTIONS:
            raise UpstreamError(objection.for_staff, permanent=True)
        said = (item.text for item in request.history if isinstance(item, CustomerSaid))
        notes.append(ServerSaid(in_customers_language(note, said)))
        if objection:
            may_call = may_call and objection.may_call
        else:
            was_questioned = True
    if reply.calls and review.object_to_text(reply.text):
        reply = replace(reply, text="")
    if stream:
        stream.finish(reply.text)
    # Some providers bind reasoning to the messages before it, and the notes will be gone.
    return replace(reply, opaque=None) if notes else reply


async def _send(
    app: Services,
    assistant: Assistant,
    request: ModelRequest,
    review: ReplyReview,
    draft: ReplyDraft | None,
    policy: RetryPolicy,
) -> Answer:
    """Send the request until a model answers, and count that model's tokens."""

    def new_stream(model: Model) -> ReplyStream | None:
        aloud = app.reasons_aloud.get(model)
        return ReplyStream(draft, review.object_to_text, aloud) if draft else None

    choice = assistant.model_choice
    candidates = [_candidate(app, app.models.get(choice))]
    # A scenario tests the first model, and must not pass on the second.
    if (fallback := assistant.fallback_choice) and not app.real_db:
        check_allowed = partial(require_account_tokens, app, assistant.account_id, fallback)
        try:
            candidates.append(_candidate(app, app.models.get(fallback), check_allowed))
        except Invalid as error:  # the server's settings have changed since it was chosen
            logger.warning("fallback model unusable", assistant=assistant.id, cause=error.message)
    stall_seconds = app.settings.model_stall_seconds
    answer = await Failover(app.db, candidates, request, policy, stall_seconds, new_stream).run()
    model, reply = answer.model, answer.reply
    if fallback and model is not candidates[0].model:
        choice = fallback
    await count_toward_account_limit(app, assistant.account_id, choice, request, reply)
    if reply.text and not app.reasons_aloud.get(model):
        app.reasons_aloud[model] = opens_with_reasoning(reply.text)
    metrics.TOKENS.labels("input").inc(reply.usage.input_tokens)
    metrics.TOKENS.labels("output").inc(reply.usage.output_tokens)
    return answer


def _candidate(
    app: Services, model: Model, check_allowed: Callable[[], Awaitable[None]] | None = None
) -> Candidate:
    return Candidate(model, app.model_health.setdefault(model, ModelHealth()), check_allowed)
