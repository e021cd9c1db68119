"""Decides what a turn does next, from the log alone."""

from dataclasses import dataclass

from deskhand.actions.calls import OpenCall
from deskhand.assistants.turn_state import PlainAnswer, TurnState


@dataclass(frozen=True)
class RunCalls:
    calls: list[OpenCall]


class HandOver:
    """The customer asked for a person."""


@dataclass(frozen=True)
class HandleReply:
    """The customer's message may be meant for the server, in any of these ways."""

    answer: PlainAnswer | None
    may_withdraw: bool
    awaits_code: bool


class CallStartTools:
    pass


class AskModel:
    pass


class Done:
    pass


NextStep = RunCalls | HandOver | HandleReply | CallStartTools | AskModel | Done


def next_step(state: TurnState, has_start_tools: bool, server_read: int = 0) -> NextStep:
    """Return the first thing that is due.

    Up to the position `server_read`, the server has found no reply that is meant for itself.
    """
    conversation = state.conversation
    if calls := state.open_calls:
        return RunCalls(calls)
    if not conversation.awaits_assistant:
        return Done()
    if state.asks_for_person:
        return HandOver()
    if conversation.last_seq > server_read:
        reply = HandleReply(state.plain_answer, state.may_withdraw, state.awaits_code)
        if reply.answer or reply.may_withdraw or reply.awaits_code:
            return reply
    if has_start_tools and not conversation.started:
        return CallStartTools()
    return AskModel()
