"""Refuses, on saving, a body template that no choice of branches turns into JSON.

Where that cannot be told, the template is accepted: every rendered body is checked anyway.
"""

import json
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, islice

from liquid import BoundTemplate, Node, RenderContext
from liquid.ast import BlockNode
from liquid.builtin.content import ContentNode
from liquid.builtin.expressions import Path, StringLiteral
from liquid.builtin.output import OutputNode
from liquid.builtin.tags.capture_tag import CaptureNode
from liquid.builtin.tags.case_tag import CaseNode
from liquid.builtin.tags.cycle_tag import CycleNode
from liquid.builtin.tags.decrement_tag import DecrementNode
from liquid.builtin.tags.for_tag import BreakNode, ContinueNode, ForNode
from liquid.builtin.tags.if_tag import IfNode
from liquid.builtin.tags.increment_tag import IncrementNode
from liquid.builtin.tags.tablerow_tag import TablerowNode
from liquid.builtin.tags.unless_tag import UnlessNode

from deskhand.tools.templates.errors import RenderError, invalid_at
from deskhand.tools.templates.json_writer import JsonWriter
from deskhand.tools.templates.parsing import expressions_in
from deskhand.tools.templates.pieces import Output

_MAX_CODE_PATHS = 32

_CodePath = tuple[Node, ...]


@dataclass(frozen=True)
class _JsonError:
    index: int
    problem: str


def check_can_be_json(template: BoundTemplate, source: str) -> None:
    """Refuse, on saving, a template that no choice of branches turns into JSON.

    Where that cannot be told, the template is accepted: every rendered body is checked anyway.
    """
    context = RenderContext(template)
    assigned = set(_assigned_names(template.nodes, context))
    paths = _code_paths(template.nodes, context)
    errors = []
    for path in paths:
        error = _find_json_error(path, source, assigned)
        if error is None:
            return
        errors.append(error)
    if len(paths) < _MAX_CODE_PATHS:
        raise invalid_at(source, errors[0].index, errors[0].problem)


def _assigned_names(nodes: Iterable[Node], context: RenderContext) -> Iterator[str]:
    for node in nodes:
        yield from node.template_scope()
        yield from _assigned_names(node.children(context), context)


def _code_paths(nodes: Iterable[Node], context: RenderContext) -> list[_CodePath]:
    """Return each way through the branches, as its printing nodes. A loop runs once or never."""
    paths: list[_CodePath] = [()]
    for node in nodes:
        endings = _code_paths_through(node, context)
        paths = list(islice((a + b for a in paths for b in endings), _MAX_CODE_PATHS))
    return paths


def _code_paths_through(node: Node, context: RenderContext) -> list[_CodePath]:
    children = list(node.children(context))
    if isinstance(node, IfNode | UnlessNode | CaseNode | ForNode):
        paths = list(chain.from_iterable(_code_paths([child], context) for child in children))
        has_else = len(children) > 1 and isinstance(children[-1], BlockNode)
        return paths if has_else else [*paths, ()]
    if isinstance(node, CaptureNode):
        return [()]
    if children and not isinstance(node, TablerowNode):
        return _code_paths(children, context)
    return [(node,)]


def _find_json_error(path: _CodePath, source: str, assigned: set[str]) -> _JsonError | None:
    writer = JsonWriter()
    # Where in the source each character of the body comes from.
    origins: list[int] = []
    for node in path:
        index = node.token.start_index
        if isinstance(node, BreakNode | ContinueNode):
            return None
        if isinstance(node, TablerowNode):
            return _JsonError(
                index, "'tablerow' writes HTML, which cannot stand in JSON. Use 'for'."
            )
        if isinstance(node, ContentNode):
            for offset, character in enumerate(node.text, source.find(node.text, index)):
                writer.write(character)
                origins += [offset] * (writer.length - len(origins))
        elif isinstance(node, IncrementNode | DecrementNode):
            writer.write("1")
        elif isinstance(node, OutputNode | CycleNode):
            if not writer.in_string and _may_be_json_syntax(node, assigned):
                return None
            try:
                writer.write(Output("x", "A variable"))
            except RenderError:
                problem = "A variable cannot be escaped after a backslash. Write \\\\ for one."
                return _JsonError(index, problem)
        origins += [index] * (writer.length - len(origins))
    try:
        json.loads(writer.text(), parse_int=str)
    except json.JSONDecodeError as error:
        index = origins[error.pos] if error.pos < len(origins) else len(source)
        reason = error.msg.removesuffix(" at").removesuffix(" starting")
        return _JsonError(index, f"The body must be JSON. {reason}.")
    except RecursionError:
        return _JsonError(0, "The body is nested too deeply.")
    return None


def _may_be_json_syntax(node: Node, assigned: set[str]) -> bool:
    """Return whether the admin's own text may reach an output, by a string or a variable."""
    for expression in chain.from_iterable(map(expressions_in, node.expressions())):
        if isinstance(expression, Path) and str(expression.head()) in assigned:
            return True
        if isinstance(expression, StringLiteral) and not expression.value.isalnum():
            return True
    return False
