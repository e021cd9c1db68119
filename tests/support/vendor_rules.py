"""What real providers refuse in a Chat Completions request. Each function yields the faults."""

import base64
import io
import json
import os
import re
from functools import cache

from PIL import Image

from tests.support.vision import encoded_images

_MESSAGE_FIELDS = {"role", "content", "tool_calls", "tool_call_id"}
_CALL_FIELDS = {"id", "type", "function"}
# A provider that has sent one of these takes it back. Any other may refuse it.
OWN_FIELDS = ("reasoning", "reasoning_content", "reasoning_details", "extra_content")


def request_faults(body, own_fields=()):
    """Apply every provider's rules. `own_fields` are those that this server has sent."""
    messages = body["messages"]
    yield from tool_faults([tool["function"] for tool in body.get("tools", ())])
    yield from pairing_faults(messages)
    yield from order_faults(messages)
    yield from id_faults(messages)
    yield from part_faults(messages)
    yield from image_faults(body)
    for place in unknown_fields(messages, own_fields):
        yield f"An unknown field: {place}"
    if "reasoning_content" in own_fields:
        yield from reasoning_faults(messages)
    if "extra_content" in own_fields:
        yield from signature_faults(messages)
    if "tool_choice" in body and not body.get("tools"):
        yield "A choice of tools, but no tools."
    if os.environ.get("FULL") == "1":
        yield from mistral_faults(body)


def calls_in(messages):
    return [made for message in messages for made in message.get("tool_calls") or ()]


def tool_faults(tools, schema_field="parameters"):
    names = [tool["name"] for tool in tools]
    if len(set(names)) < len(names):
        yield f"Two tools share a name: {names}"
    for tool in tools:
        # OpenAI's characters (openai/types/shared/function_definition.py) and Gemini's first one
        # (FunctionDeclaration in google/genai/types.py).
        if not re.fullmatch(r"[a-zA-Z_][a-zA-Z0-9_-]{0,63}", tool["name"]):
            yield f"A bad tool name: {tool['name']!r}"
        schema = tool[schema_field]
        # Anthropic and OpenAI: https://github.com/anomalyco/opencode/issues/35516
        if schema.get("type") != "object" or schema.keys() & {"anyOf", "oneOf", "allOf", "not"}:
            yield f"The parameters of {tool['name']} are no plain object."
        yield from _schema_faults(schema)


def _schema_faults(schema):
    # Ollama 0.24 refuses a boolean, and shows its model {} for the others: see ToolProperty in
    # https://github.com/ollama/ollama/blob/main/api/types.go
    if isinstance(schema, bool) or schema.keys() & {"$ref", "oneOf", "allOf", "const"}:
        yield f"A schema that Ollama cannot read: {schema}"
        return
    properties = schema.get("properties", {})
    for name in [*properties, *schema.get("required", ())]:
        # Gemini's rule (FunctionDeclaration in google/genai/types.py). Anthropic's also allows
        # dots and hyphens: https://github.com/diegosouzapw/OmniRoute/issues/13552
        if not re.fullmatch(r"[a-zA-Z_][a-zA-Z0-9_]{0,63}", name):
            yield f"A bad parameter name: {name!r}"
    others = [schema.get("items"), schema.get("additionalProperties")]
    for part in [*properties.values(), *schema.get("anyOf", ())]:
        yield from _schema_faults(part)
    for part in others:
        if isinstance(part, dict):
            yield from _schema_faults(part)


def pairing_faults(messages):
    # MistralRequestValidatorV13 in mistral_common/protocol/instruct/validator.py
    seen, waiting = set(), set()
    for message in messages:
        if message["role"] == "tool":
            if message["tool_call_id"] not in waiting:
                yield f"An orphaned tool result: {message}"
            waiting.discard(message["tool_call_id"])
            continue
        if waiting:
            break
        for made in message.get("tool_calls") or ():
            if not made["id"] or made["id"] in seen:
                yield f"A blank or duplicate call id: {made}"
            if not re.fullmatch(r"[a-zA-Z0-9_-]{1,64}", made["function"]["name"]):
                yield f"A bad tool name: {made}"
            seen.add(made["id"])
            waiting.add(made["id"])
    if waiting:
        yield f"Calls without a result: {sorted(waiting)}"


def order_faults(messages):
    # _validate_message_order, _validate_last_message and _validate_assistant_message, as above
    roles = " ".join(message["role"] for message in messages)
    if "tool user" in roles or " system" in roles or roles.endswith("assistant"):
        yield f"Roles in a wrong order: {roles}"
    for message in messages:
        if message["role"] == "assistant" and bool(message["content"]) == ("tool_calls" in message):
            yield f"A reply needs either content or calls: {message}"


def id_faults(messages):
    # MistralRequestValidatorV3, as above
    for made in calls_in(messages):
        if not re.fullmatch(r"[a-zA-Z0-9]{9}", made["id"]):
            yield f"Tool call id was {made['id']} but must be a-z, A-Z, 0-9, with a length of 9."


def part_faults(messages):
    # ChatCompletionUserMessageParam and its siblings in openai/types/chat. DeepSeek and Groq's
    # text models take no list at all, so text alone must be a string.
    for message in messages:
        if isinstance(parts := message["content"], list):
            kinds = {part["type"] for part in parts}
            if message["role"] != "user" or kinds - {"text"} != {"image_url"}:
                yield f"Parts of the types {sorted(kinds)} in the role {message['role']}."
            if any(part.get("text") == "" for part in parts):
                yield "Text content blocks must be non-empty."


def image_faults(body):
    """Apply the strictest rules for images to a request in any wire format."""
    images = list(encoded_images(body))
    # https://console.groq.com/docs/vision
    if sum(len(data) for _, data in images) > 4 * 1024 * 1024:
        yield "Request Entity Too Large"
    for stated, data in images:
        image = Image.open(io.BytesIO(base64.b64decode(data, validate=True)))
        # xAI and llama.cpp take no others, and Anthropic compares the type with the bytes.
        if image.format not in ("JPEG", "PNG") or stated not in (None, image.get_format_mimetype()):
            yield f"An image in {image.format} that is said to be {stated}."
        # Anthropic's limit for a request with many images.
        if max(image.size) > 2000:
            yield f"An image of {image.size} pixels."


def unknown_fields(messages, own_fields=()):
    """Yield the path of each field that is not in the protocol."""
    # Mistral: https://github.com/charmbracelet/crush/issues/1590
    # Groq: https://github.com/NousResearch/hermes-agent/issues/11089
    for number, message in enumerate(messages):
        unknown = message.keys() - _MESSAGE_FIELDS
        unknown |= {name for made in calls_in([message]) for name in made.keys() - _CALL_FIELDS}
        yield from (["messages", number, name] for name in sorted(unknown - set(own_fields)))


def reasoning_faults(messages):
    # DeepSeekProvider.model_profile in pydantic_ai/providers/deepseek.py
    if any(m["role"] == "assistant" and "reasoning_content" not in m for m in messages):
        yield "The `reasoning_content` in the thinking mode must be passed back to the API."


def signature_faults(messages):
    # Gemini checks the first call of a step: https://github.com/0xsline/OpenChatCut/issues/6
    for message in messages:
        for made in calls_in([message])[:1]:
            if not made.get("extra_content", {}).get("google", {}).get("thought_signature"):
                yield "Function call is missing a thought_signature in functionCall parts."


def mistral_faults(body):
    """Run Mistral's own validator, in the versions for its oldest and newest tool calling."""
    messages = [_without_own_fields(message) for message in body["messages"]]
    yield from _ask_mistral(messages, None)
    for tool in body.get("tools", ()):
        yield from _mistral_tool_faults(json.dumps(tool))


def _without_own_fields(fields):
    kept = {name: value for name, value in fields.items() if name not in OWN_FIELDS}
    if "tool_calls" in kept:
        kept["tool_calls"] = [_without_own_fields(made) for made in kept["tool_calls"]]
    return kept


@cache  # checking a schema takes milliseconds, and most tests offer the same ones
def _mistral_tool_faults(tool):
    return list(_ask_mistral([{"role": "user", "content": "Hello"}], [json.loads(tool)]))


def _ask_mistral(messages, tools):
    from mistral_common.exceptions import MistralCommonException
    from mistral_common.protocol.instruct import validator
    from mistral_common.protocol.instruct.request import ChatCompletionRequest

    try:
        request = ChatCompletionRequest.from_openai(messages, tools, model="any")
        for version in (validator.MistralRequestValidatorV3, validator.MistralRequestValidatorV13):
            version(validator.ValidationMode.serving).validate_request(request)
    except (MistralCommonException, ValueError) as error:
        yield f"Mistral's validator: {error}"
