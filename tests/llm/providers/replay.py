import json

from deskhand.llm.interface import AssistantCalled, CallResult, ModelCall


def as_stored(reply, outcome="ok"):
    """The step as the turn would replay it: through JSON, with new call ids and without text."""
    calls = tuple(ModelCall(f"new_{n}", c.tool, c.arguments) for n, c in enumerate(reply.calls))
    results = tuple(CallResult(call.id, call.tool, outcome, "shipped") for call in calls)
    return AssistantCalled(calls, results, json.loads(json.dumps(reply.opaque)))
