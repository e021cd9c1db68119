from deskhand.llm.interface import ToolSpec

MAX_RESULT_LENGTH = 8_000


def text_tool(name: str, title: str, description: str, **parameters: str) -> ToolSpec:
    """Return the spec of a tool whose parameters are all text. The first is required."""
    properties = {key: {"type": "string", "description": text} for key, text in parameters.items()}
    schema = {"type": "object", "properties": properties, "required": list(properties)[:1]}
    return ToolSpec(name, title, description, schema)
