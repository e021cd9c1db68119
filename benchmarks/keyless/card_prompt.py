"""Times the local model when it is asked for calls in the way that its model card shows.

It gets the business's tools alone, with no knowledge search or handoff, and where it calls nothing
it writes no answer. So it does less than a turn, and the ratio errs in its favour.
"""

import json
import re
import time
from dataclasses import dataclass

from deskhand.base.jsontext import compact_json
from deskhand.scenarios.mock_backend import MockBackend

# Quoted from the model card of HuggingFaceTB/SmolLM2-1.7B-Instruct (Apache 2.0).
_PROMPT = """\
You are an expert in composing functions. You are given a question and a set of possible functions.
Based on the question, you will need to make one or more function/tool calls to achieve the purpose.
If none of the functions can be used, point it out and refuse to answer.
If the given question lacks the parameters required by the function, also point it out.

You have access to the following tools:
<tools>TOOLS</tools>

The output MUST strictly adhere to the following format, and NO other text MUST be included.
The example format is as follows. Please make sure the parameter type is correct. \
If no function call is needed, please make the tool calls an empty list '[]'.
<tool_call>[
{"name": "func_name1", "arguments": {"argument1": "value1", "argument2": "value2"}},
... (more tool calls as required)
]</tool_call>"""
_MAX_TOKENS = 512


@dataclass(frozen=True)
class CardTurn:
    seconds: float
    called: bool


class CardPrompt:
    def __init__(self, engine, specs):
        self._engine = engine
        self._specs = {spec.name: spec for spec in specs}
        self._system = _PROMPT.replace("TOOLS", json.dumps([*map(_function, specs)]))

    async def turn(self, text, backend: MockBackend):
        messages = [{"role": "system", "content": self._system}, {"role": "user", "content": text}]
        started = time.perf_counter()
        written = (await self._engine.complete(messages, max_tokens=_MAX_TOKENS)).text
        results = [
            backend.answer_to(self._specs[call["name"]], call["arguments"]).answer.body
            for call in _calls(written)
            if call["name"] in self._specs
        ]
        if results:
            response = f"<tool_response>{compact_json(results)}</tool_response>"
            messages += [
                {"role": "assistant", "content": written},
                {"role": "user", "content": f"{response}\nAnswer my question with this result."},
            ]
            await self._engine.complete(messages, max_tokens=_MAX_TOKENS)
        return CardTurn(time.perf_counter() - started, bool(results))


def _function(spec):
    described = {"name": spec.name, "description": spec.description, "parameters": spec.parameters}
    return {"type": "function", "function": described}


def _calls(written):
    block = re.search(r"<tool_call>(.*?)</tool_call>", written, re.DOTALL)
    try:
        calls = json.loads(block[1]) if block else []
        return [{"name": str(each["name"]), "arguments": each["arguments"]} for each in calls]
    except (ValueError, TypeError, KeyError):
        return []
