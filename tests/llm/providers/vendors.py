"""Stand-ins for the providers. Each speaks its provider's format, and refuses what that refuses.

They take the scripted model's steps. Unlike it, they refuse in their provider's own words, which is
all that Deskhand has to go by at an unknown address.
"""

import itertools
import json
import re
from collections import deque

from deskhand.llm.providers.endpoint import PROVIDERS
from tests.llm.providers import streams
from tests.support import vendor_rules as rules
from tests.support.loopback import Answer, Loopback, json_answer
from tests.support.scripted import chunk, event_stream, fails


def point_providers_at(url, monkeypatch):
    monkeypatch.setenv("OPENAI_BASE_URL", f"{url}/v1")
    monkeypatch.setenv("ANTHROPIC_BASE_URL", url)
    monkeypatch.setenv("GOOGLE_GEMINI_BASE_URL", url)
    for name, provider in PROVIDERS.items():
        monkeypatch.setenv(provider.key_variables[0], f"{name}-secret")
        if provider.url_variable:
            monkeypatch.setenv(provider.url_variable, url)


class ChatCompletions(Loopback):
    """A plain server, and the base of the others. `accepted` and `refused` hold what came."""

    base = "/v1"
    route = "/chat/completions"

    def __init__(self):
        super().__init__(self._answer)
        self.accepted, self.refused, self.steps = [], [], deque()
        self._numbers = itertools.count(1)

    def will(self, *steps):
        self.steps.extend(steps)

    def _answer(self, request):
        if not re.fullmatch(self.base + self.route, request.path):
            return Answer(404)
        faults = itertools.chain(self.faults(request.json), rules.image_faults(request.json))
        if fault := next(faults, None):
            self.refused.append(fault)
            return self.refusal(fault)
        self.accepted.append(request.json)
        step = self.steps.popleft()
        return self.reply(step.text, [(self.new_id(), c.tool, c.arguments) for c in step.calls])

    def new_id(self):
        return f"call_{next(self._numbers)}"

    def faults(self, body):
        yield from rules.tool_faults([tool["function"] for tool in body.get("tools", ())])
        yield from rules.pairing_faults(body["messages"])
        yield from rules.part_faults(body["messages"])

    def refusal(self, fault):
        return fails(400, fault)

    def before(self, calls):
        """Return the deltas that precede a reply's text and calls."""
        return []

    def reply(self, text, calls, first_call=None, **more):
        made = [
            {"index": n, "id": id, "function": {"name": tool, "arguments": arguments}}
            | (first_call if first_call and not n else {})
            for n, (id, tool, arguments) in enumerate(calls)
        ]
        deltas = [*self.before(calls), {"content": text, "tool_calls": made}]
        ending = chunk({}, "tool_calls" if calls else "stop")
        return event_stream(*(chunk(delta, **more) for delta in deltas), ending, "[DONE]")

    def forbids_calls(self, body):
        return bool(body["tools"]) and body.get("tool_choice") == "none"


class Mistral(ChatCompletions):
    def new_id(self):
        return f"Ab{next(self._numbers):07}"

    def faults(self, body):
        # https://github.com/avante-corp/avante.nvim/issues/2347
        if "stream_options" in body:
            yield ["stream_options", "include_usage"]
        yield from rules.unknown_fields(body["messages"])
        yield from rules.request_faults(body)

    def refusal(self, fault):
        if isinstance(fault, str):
            return json_answer({"object": "error", "message": fault}, 400)
        detail = [{"loc": ["body", *fault], "msg": "Extra inputs are not permitted"}]
        return json_answer({"object": "error", "message": {"detail": detail}}, 422)

    def before(self, calls):
        return [{"content": [{"type": "thinking", "thinking": [{"type": "text", "text": "Hm."}]}]}]


class DeepSeek(ChatCompletions):
    def faults(self, body):
        yield from super().faults(body)
        yield from rules.reasoning_faults(body["messages"])

    def before(self, calls):
        return [{"reasoning_content": "" if calls else "Hm."}]


class Groq(ChatCompletions):
    base = "/openai/v1"

    def faults(self, body):
        yield from super().faults(body)
        for _, number, name in rules.unknown_fields(body["messages"], ["reasoning"]):
            yield f"'messages.{number}' : property '{name}' is unsupported"

    def before(self, calls):
        return [{"reasoning": "Hm."}]


class Azure(ChatCompletions):
    base = "/openai/v1"

    def faults(self, body):
        yield from super().faults(body)
        # openai_chat_function_tools_require_reasoning_off in pydantic_ai/profiles/openai.py
        if body.get("tools") and body.get("reasoning_effort") != "none":
            yield "Function tools with reasoning_effort are not supported in /v1/chat/completions."


class CompatibleGemini(ChatCompletions):
    base = "/v1beta/openai"

    def new_id(self):
        return ""

    def faults(self, body):
        yield from super().faults(body)
        yield from rules.signature_faults(body["messages"])

    def refusal(self, fault):
        return json_answer([{"error": {"code": 400, "message": fault}}], 400)

    def reply(self, text, calls):
        signed = {"extra_content": {"google": {"thought_signature": "c2lnbmVk"}}}
        return super().reply(text, calls, signed)


class RoutedClaude(ChatCompletions):
    """Claude at OpenRouter: https://github.com/agno-agi/agno/pull/5802"""

    base = "/api/v1"

    def faults(self, body):
        yield from super().faults(body)
        for message in body["messages"]:
            for block in message.get("reasoning_details", ()):
                if (block.get("text"), block.get("signature")) != ("Let me see.", "signed"):
                    yield "messages.1.content.0: Invalid `signature` in `thinking` block"

    def refusal(self, fault):
        raw = json.dumps({"error": {"message": fault}})
        error = {"message": "Provider returned error", "code": 400, "metadata": {"raw": raw}}
        return json_answer({"error": error}, 400)

    def before(self, calls):
        block = {"type": "reasoning.text", "format": "anthropic-claude-v1", "index": 0}
        pieces = [{"text": "Let"}, {"text": " me see."}, {"signature": "signed"}]
        return [{"reasoning_details": [block | piece]} for piece in pieces]


class RoutedGemini(RoutedClaude):
    """Gemini at OpenRouter: https://github.com/massgen/MassGen/issues/624"""

    def faults(self, body):
        yield from ChatCompletions.faults(self, body)
        for message in body["messages"]:
            signed = [each["id"] for each in message.get("reasoning_details", ())]
            if "tool_calls" in message and signed != [message["tool_calls"][0]["id"]]:
                yield (
                    "Gemini models require OpenRouter reasoning details to be preserved in each "
                    "request. Upstream error: Function call is missing a thought_signature."
                )

    def before(self, calls):
        block = {"type": "reasoning.encrypted", "format": "google-gemini-v1", "data": "sealed"}
        return [{"reasoning_details": [block | {"id": id, "index": 0}]} for id, _, _ in calls[:1]]


class Ollama(ChatCompletions):
    """Both of Ollama's APIs: ChatRequest in https://github.com/ollama/ollama/blob/main/api/types.go"""

    def _answer(self, request):
        if request.path != "/api/chat":
            return self.reply("I have forgotten the start.", [], system_fingerprint="fp_ollama")
        body = request.json
        faults = list(rules.tool_faults([tool["function"] for tool in body.get("tools", ())]))
        for made in rules.calls_in(body["messages"]):
            if not isinstance(made["function"]["arguments"], dict):
                faults.append("json: cannot unmarshal string")
        if not all(isinstance(message["content"], str) for message in body["messages"]):
            faults.append("json: cannot unmarshal array")
        faults += rules.image_faults(body)
        pixels = sum(len(image) for each in body["messages"] for image in each.get("images", ()))
        if (len(request.body) - pixels) / 4 > body.get("options", {}).get("num_ctx", 4096):
            faults.append("the input length exceeds the context length")
        if faults:
            self.refused += faults
            return json_answer({"error": faults[0]}, 400)
        self.accepted.append(body)
        step = self.steps.popleft()
        made = [
            {"function": {"name": each.tool, "arguments": json.loads(each.arguments)}}
            for each in step.calls
        ]
        messages = [{"thinking": "Hm."}, {"content": step.text, "tool_calls": made}]
        return streams.ollama_lines(*messages, tokens=len(request.body) // 4)

    def forbids_calls(self, body):
        return "tools" not in body


class OpenAI(ChatCompletions):
    route = "/responses"

    def faults(self, body):
        yield from rules.tool_faults(body.get("tools", ()))
        # FunctionCallOutput in openai/types/responses/response_input_param.py
        made, answered = (
            [item["call_id"] for item in body["input"] if item.get("type") == kind]
            for kind in ("function_call", "function_call_output")
        )
        if made != answered or not all(0 < len(id) <= 64 for id in made):
            yield "No tool output found for function call."

    def reply(self, text, calls):
        items = []
        for id, tool, arguments in calls:
            item = {"type": "function_call", "id": f"fc_{id}", "call_id": id, "name": tool}
            items.append([("output_item.added", {"item": item | {"arguments": arguments}})])
        if text:
            delta = {"item_id": "msg_1", "content_index": 0, "delta": text}
            items.append([("output_text.delta", delta)])
        return streams.response(*items)


class Anthropic(ChatCompletions):
    route = "/messages"

    def faults(self, body):
        yield from rules.tool_faults(body.get("tools", ()), "input_schema")
        # ToolResultBlockParam in anthropic/types/tool_result_block_param.py
        for message, following in itertools.pairwise([*body["messages"], {"content": []}]):
            made = [block["id"] for block in message["content"] if block["type"] == "tool_use"]
            if made != [block.get("tool_use_id") for block in following["content"][: len(made)]]:
                yield "`tool_use` ids were found without `tool_result` blocks immediately after"

    def reply(self, text, calls):
        blocks = [
            [
                {"type": "tool_use", "id": id, "name": tool, "input": {}},
                {"type": "input_json_delta", "partial_json": arguments},
            ]
            for id, tool, arguments in calls
        ]
        said = [[{"type": "text", "text": ""}, {"type": "text_delta", "text": text}]] * bool(text)
        return streams.message(*said, *blocks, stop="tool_use" if calls else "end_turn")

    def forbids_calls(self, body):
        return bool(body["tools"]) and body.get("tool_choice") == {"type": "none"}


class Google(ChatCompletions):
    base = "/v1beta"
    route = "/models/.*:streamGenerateContent"

    def faults(self, body):
        tools = [each for tool in body.get("tools", ()) for each in tool["functionDeclarations"]]
        yield from rules.tool_faults(tools, "parameters_json_schema")
        # See skip_thought_signature_validator in pydantic_ai/models/google.py
        for content in body["contents"]:
            made = [part for part in content["parts"] if "functionCall" in part]
            if made and not made[0].get("thoughtSignature"):
                yield "Function call is missing a thought_signature in functionCall parts."

    def reply(self, text, calls):
        parts = [{"functionCall": {"name": tool, "args": json.loads(a)}} for _, tool, a in calls]
        parts = parts or [{"text": text}]
        return streams.candidates(parts[0] | {"thoughtSignature": "c2lnbmVk"}, *parts[1:])

    def forbids_calls(self, body):
        return bool(body["tools"]) and body["toolConfig"]["functionCallingConfig"]["mode"] == "NONE"


BY_NAME = {
    "openai:gpt-6.1-sol": OpenAI,
    "anthropic:claude-sonnet-5": Anthropic,
    "google:gemini-3-flash": Google,
    "ollama:qwen3:8b": Ollama,
    "mistral:mistral-large-latest": Mistral,
    "deepseek:deepseek-flash": DeepSeek,
    "openrouter:anthropic/claude-sonnet-5": RoutedClaude,
    "openrouter:google/gemini-3-flash": RoutedGemini,
    "groq:openai/gpt-oss-120b": Groq,
    "azure:support": Azure,
}
# These are reached at a loopback address and under a name that says nothing.
BY_ADDRESS = [
    ChatCompletions,
    CompatibleGemini,
    Mistral,
    DeepSeek,
    RoutedClaude,
    RoutedGemini,
    Groq,
    Azure,
    Ollama,
]
