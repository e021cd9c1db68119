"""Holds a call that waits for a person: the customer's yes, staff's approval, or proof of identity.

`hold` stores the request and puts the question. The answer arrives in `decisions`,
`email_verification` or `contact_sharing`, which call `resume` to run the checks again.
"""

from collections.abc import Sequence
from dataclasses import replace

import sqlalchemy as sa

from deskhand.actions import approvals, call_history, challenges
from deskhand.actions.approvals import Approval, HeldCall
from deskhand.actions.calls import ValidCall
from deskhand.actions.outcome_notices import describe_request, notice_for_unsent, tell, tell_unsent
from deskhand.actions.similarity import fingerprint, have_same_subject
from deskhand.base.jobs.queue import enqueue
from deskhand.conversations import log, store
from deskhand.conversations.conversation import Conversation
from deskhand.conversations.entries import Message, Note, ToolCall, ToolResult, Verification
from deskhand.conversations.ownership import TurnDue, end_turn
from deskhand.conversations.phrasebook import load_phrasebook
from deskhand.conversations.sentences import SentenceKey
from deskhand.language.withdrawal import is_correction
from deskhand.language.yes_no import plain_answer, tries_to_answer
from deskhand.tools.tables import tools


def hold(
    conn: sa.Connection,
    conversation: Conversation,
    held: Sequence[HeldCall],
    is_last: bool,
    explanation: str = "",
) -> None:
    """Store what calls wait for, and tell the customer. Only the customer is asked for several.

    A question ends the turn at once. A request to staff lets the step's other calls go on.
    """
    call, wait = held[0].call, held[0].wait
    saw = call.entry.step.saw
    if wait.on == "email_code":
        address = challenges.offer(conn, call)
        phrasebook = load_phrasebook(conn, conversation.id)
        text = phrasebook.say("code_sent" if address else "proof_offer", email=address or "")
        end_turn(conn, conversation, Message("system", text), saw)
        return
    if wait.on == "shared_contact":
        log.append(conn, conversation.id, Verification("offered", method=wait.on))
        book = load_phrasebook(conn, conversation.id).for_message("proof_share", "share_contact")
        text = book.say("proof_share")
        offer = Message("system", text, contact_button="show", language=book.language)
        end_turn(conn, conversation, offer, saw)
        return
    approval = _find_or_create_approval(conn, conversation, held)
    if approval.by == "customer":
        if explanation:
            log.append(conn, conversation.id, Message("assistant", explanation, call_seq=call.seq))
        ask(conn, conversation, approval, saw, changed=wait.changed)
        return
    wording = approval.request.wording
    message = describe_request(conn, conversation, wording, "staff_asked", closing="withdraw_how")
    message = replace(message, notice="waiting")
    ends_turn = is_last and conversation.assistant_may_speak
    if ends_turn and not _has_results_to_explain(conn, conversation, call):
        tell_unsent(conn, conversation)
        end_turn(conn, conversation, message, saw)
    else:
        log.append(conn, conversation.id, message)


def _has_results_to_explain(
    conn: sa.Connection, conversation: Conversation, call: ValidCall
) -> bool:
    """Return whether an earlier request of its list has a result for the model to pass on."""
    since = log.read_all(conn, conversation.id, call.seq) if call.origin == "approval" else []
    results = (entry.body for entry in since if isinstance(entry.body, ToolResult))
    return any(each.outcome == "ok" or each.rejected or each.rule for each in results)


def _find_or_create_approval(
    conn: sa.Connection, conversation: Conversation, held: Sequence[HeldCall]
) -> Approval:
    pending = approvals.list_pending_for_person(conn, conversation)
    same = (each for each in pending if _is_same_request(each, conversation, held))
    if approval := next(same, None):
        ids = [approval.id]
    else:
        _lapse_replaced(conn, conversation, held, pending)
        ids = approvals.create(conn, conversation, held)
        approval = approvals.load_whole(conn, ids[0])
    for each, id in zip(held, ids, strict=True):
        call_history.link_approval(conn, each.call, id)
    return approval


def _is_same_request(
    approval: Approval, conversation: Conversation, held: Sequence[HeldCall]
) -> bool:
    call, wait, ruling = held[0].call, held[0].wait, held[0].gathered.ruling
    return (
        (len(held), approval.also) == (1, [])
        and (approval.conversation_id, approval.by) == (conversation.id, wait.on)
        and (approval.tool_id, approval.repeats) == (call.policy.tool_id, wait.repeats)
        and approval.fingerprint == fingerprint(call.arguments | call.bound(conversation))
        and approval.shows(ruling.confirmation)
        and (approval.by == "customer" or approval.rules == list(ruling.staff_reasons))
    )


def ask(
    conn: sa.Connection,
    conversation: Conversation,
    approval: Approval,
    saw: int,
    *,
    changed: bool = False,
) -> None:
    """Ask the customer to confirm a request. After an unclear answer, ask for a plain yes or no."""
    is_repeat = approval.repeats and not approval.also  # a list says which of its items is one
    opening: list[SentenceKey] = [
        "confirm_again" if is_repeat else "confirm_changed" if changed else "confirm"
    ]
    names, repeat, several = approval.names, bool(approval.repeats), bool(approval.also)
    since = max(approval.call_seq, conversation.answered_seq)
    if any(
        tries_to_answer(text, *names)
        and plain_answer(
            text, *names, repeat=repeat, several=several, language=conversation.language
        )
        is None
        for text in log.customer_texts_after(conn, conversation, since).values()
    ):
        opening.insert(0, "confirm_unclear")
    summary, book = approvals.word_question(conn, approval, [*opening, "confirm_how", "yes", "no"])
    text = "\n\n".join([" ".join(map(book.say, opening)), summary, book.say("confirm_how")])
    question = Message("system", text, approval_id=approval.id, language=book.language)
    end_turn(conn, conversation, question, saw)


def _lapse_replaced(
    conn: sa.Connection,
    conversation: Conversation,
    held: Sequence[HeldCall],
    pending: list[Approval],
) -> None:
    lists = {each.id: approvals.list_requests(conn, each) for each in pending}
    requests = [request for listed in lists.values() for request in listed]
    replaced, obvious = set[int](), set[int]()
    for call in (each.call for each in held):
        # What an approved call corrects was settled when it was first asked for.
        is_new = call.origin == "model"
        amended = _find_amended(conn, conversation, call, requests) if is_new else []
        duplicates = [each for each in requests if _is_duplicate(each, call)]
        replaced |= {each.id for each in (*duplicates, *amended)}
        # No notice is needed if the new question plainly takes one old one's place.
        asked = (each for each in amended if each.by == "customer")
        alike = [each for each in asked if have_same_subject(each.arguments, call.arguments)]
        plain = duplicates or (alike if len(alike) == 1 else [])
        obvious |= {each.id for each in plain if each.conversation_id == conversation.id}
    for each in pending:
        # A customer has one open question at a time, so that a "yes" can mean only one thing.
        if each.id in replaced or each.by == held[0].wait.on == "customer":
            _lapse(conn, each, [listed for listed in lists[each.id] if listed.id not in obvious])


def lapse_corrected(conn: sa.Connection, conversation: Conversation, call: ValidCall) -> None:
    """End the requests that a call corrects, where a rule spares it the wait or refuses it.

    After "sorry, 50", a refund of 150 must not stay with staff because 50 needs no approval.
    """
    policy = call.policy
    may_wait = policy.may_wait_for_staff or policy.approval == "customer"
    if call.origin == "model" and call.spec.writes and policy.has_rules and may_wait:
        pending = approvals.list_pending_for_person(conn, conversation)
        for each in _find_amended(conn, conversation, call, pending):
            if not _is_duplicate(each, call):
                _lapse(conn, each, approvals.list_requests(conn, each))


def _is_duplicate(request: Approval, call: ValidCall) -> bool:
    return (request.tool_id, request.likeness) == (call.policy.tool_id, call.likeness)


def _find_amended(
    conn: sa.Connection, conversation: Conversation, call: ValidCall, pending: list[Approval]
) -> list[Approval]:
    """Return the requests that this call corrects, as "sorry, 45" does a refund of 40.

    The customer's words decide whether it is a correction or one more request. Where they do
    not, it corrects those that are about the same order or person.
    """
    earlier = [each for each in pending if each.tool_id == call.policy.tool_id]
    here = [each for each in earlier if each.conversation_id == conversation.id]
    start = here[0].call_seq if here else conversation.answered_seq
    said = log.customer_texts_after(conn, conversation, start) if earlier else {}
    # Requests of the same turn do not correct each other.
    beside = [each for each in here if each.call_seq > max(said, default=0)]
    earlier, here = ([each for each in some if each not in beside] for some in (earlier, here))
    latest = here[-1].call_seq if here else start
    corrects = is_correction([text for seq, text in said.items() if seq > latest])
    if corrects is False:
        return []
    alike = [each for each in earlier if have_same_subject(each.arguments, call.arguments)]
    return alike or (here[-1:] if corrects else [])


def _lapse(conn: sa.Connection, stale: Approval, to_tell: list[Approval]) -> None:
    conversation = store.lock(conn, stale.conversation_id)
    if (approval := approvals.load(conn, stale.id)).status != "pending":
        return
    approvals.set_status(conn, approval, "lapsed", reason="replaced")
    for each in to_tell:
        key: SentenceKey = "request_replaced" if approval.by == "staff" else "action_not_sent"
        tell(conn, conversation, notice_for_unsent(conn, conversation, each.request, key))


def return_to_queue(
    conn: sa.Connection, conversation: Conversation, approval: Approval, reason: str, is_last: bool
) -> None:
    """Put a refused request back in staff's queue. The customer already knows that it waits."""
    approvals.set_status(conn, approval, "pending")
    seq = log.append(conn, conversation.id, Note("system", reason, alarming=True))
    news = log.read_all(conn, conversation.id, conversation.answered_seq)
    has_more_to_say = any(
        (isinstance(body, Message) and body.author == "customer")
        or (isinstance(body, ToolResult) and body.outcome in ("ok", "failed"))
        for body in (entry.body for entry in news)
    )
    if conversation.awaits_assistant and is_last and not has_more_to_say:
        store.update(conn, conversation.id, answered_seq=seq)


def get_tool_slug(conn: sa.Connection, tool_id: int | None) -> str | None:
    """Return a tool's present name, or None if it was deleted."""
    slug: str | None = conn.scalar(sa.select(tools.c.slug).filter_by(id=tool_id))
    return slug


def resume(
    conn: sa.Connection,
    conversation_id: int,
    call_seq: int,
    tool_id: int | None,
    *,
    approval_id: int | None = None,
    action_id: int | None = None,
    saw: int | None = None,
) -> None:
    """Append an earlier call again as a new entry, and enqueue the turn that runs it.

    Calls that get the same `saw` are one step. By default, each is a step of its own.
    """
    conversation = store.lock(conn, conversation_id)
    earlier = log.entry_at(conn, conversation_id, call_seq).body
    assert isinstance(earlier, ToolCall)
    step = replace(earlier.step, saw=saw or conversation.last_seq, opaque=None, text="")
    slug = get_tool_slug(conn, tool_id) or earlier.tool
    call = replace(earlier, call_id=ToolCall.new_id(), tool=slug, step=step)
    call = replace(call, approval_id=approval_id, action_id=action_id)
    seq = log.append(conn, conversation_id, call)
    call_history.link_resumed_call(conn, conversation_id, call_seq, approval_id, seq)
    if earlier.trigger != "model":
        enqueue(conn, TurnDue(conversation_id))  # the customer has no part in it
        return
    due = step.saw if conversation.assistant_may_speak else conversation.due_seq
    store.update(conn, conversation_id, due_seq=due, status="open")
    if conversation.origin != "terminal":
        enqueue(conn, TurnDue(conversation_id))
