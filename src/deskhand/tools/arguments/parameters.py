"""Reads a tool's parameters in both of their forms: Captain's list, and JSON Schema."""

from collections import Counter
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from deskhand.base.errors import Invalid
from deskhand.base.jsontext import JsonObject
from deskhand.base.validation import Input, Line
from deskhand.tools.arguments.files import ONE_FILE
from deskhand.tools.arguments.schema import BRANCHES, compile_schema, time_limit

MAX_PARAMETERS = 200


def lower_case(value: Any) -> Any:
    return value.strip().lower() if isinstance(value, str) else value


class Parameter(Input):
    name: Line
    type: Annotated[
        Literal["string", "number", "integer", "boolean", "array", "object", "file", "files"],
        BeforeValidator(lower_case),
    ] = "string"
    description: str = ""
    required: bool = True

    @model_validator(mode="before")
    @classmethod
    def _null_is_absent(cls, values: Any) -> Any:
        if not isinstance(values, dict):
            return values
        return {name: value for name, value in values.items() if value is not None}


def _check_unique_names(parameters: list[Parameter]) -> list[Parameter]:
    for name, count in Counter(each.name for each in parameters).items():
        if count > 1:
            raise ValueError(f"There are two parameters named '{name}'.")
    return parameters


ParameterList = Annotated[
    list[Parameter], Field(max_length=MAX_PARAMETERS), AfterValidator(_check_unique_names)
]


def list_to_schema(parameters: list[Parameter]) -> JsonObject:
    return {
        "type": "object",
        "properties": {each.name: _property(each) for each in parameters},
        "required": [each.name for each in parameters if each.required],
    }


def _property(parameter: Parameter) -> JsonObject:
    part: JsonObject = dict(ONE_FILE) if parameter.type == "file" else {"type": parameter.type}
    if parameter.type == "files":
        part = {"type": "array", "items": dict(ONE_FILE)}
    if parameter.description:
        part["description"] = parameter.description
    if parameter.type == "array":
        part["items"] = {}  # providers refuse an array without it
    return part


def complete_schema(parameters: JsonObject) -> JsonObject:
    """Return the schema with the `type` and `properties` that providers insist on."""
    if parameters.get("type", "object") != "object":
        raise Invalid('The schema\'s top must have "type": "object".')
    if not parameters.keys() & {"type", "properties", "$ref", *BRANCHES}:
        raise Invalid('Put the parameters inside {"type": "object", "properties": {...}}.')
    return {"type": "object", "properties": {}, **parameters}


def parameter_names(parameters: JsonObject) -> list[str]:
    """Return the names that a schema declares, or raise Invalid if it is not valid."""
    schema = compile_schema(parameters)
    with time_limit():
        parts = schema.parts(schema.root, BRANCHES)
        declared = dict.fromkeys(name for part in parts for name in part.get("properties", ()))
    for name in parameters.get("required", ()):
        if name not in declared:
            raise Invalid(f"'{name}' is required, but is not among the properties.")
    return list(declared)


def without_parameter(parameters: JsonObject, name: str) -> JsonObject:
    if name not in parameters["properties"]:
        return parameters
    return {
        **parameters,
        "properties": {n: part for n, part in parameters["properties"].items() if n != name},
        "required": [each for each in parameters.get("required", ()) if each != name],
    }
