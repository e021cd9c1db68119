"""Parses CEL with its library, and refuses an unknown name or function with its position."""

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from decimal import Decimal
from typing import Any, NoReturn

from celpy.celparser import CELParseError, CELParser
from celpy.evaluation import celstr
from lark import Token, Tree

from deskhand.base.errors import Invalid
from deskhand.tools.rules.functions import ARITY, FALSE, TRUE, TYPE_NAMES, BadValue, to_number

MAX_DEPTH = 100
MACROS = ("all", "exists", "exists_one", "filter", "map")
_WRAPPERS = {"expr", "conditionalor", "conditionaland", "relation", "addition", "multiplication"}
_WRAPPERS |= {"unary", "member", "primary", "paren_expr"}
_BRANCHES = {"expr", "conditionalor", "conditionaland"}
# The library's names for the operators, by the node of its grammar that holds the left side.
_OPERATORS = {
    "relation_lt": "_<_",
    "relation_le": "_<=_",
    "relation_gt": "_>_",
    "relation_ge": "_>=_",
    "relation_eq": "_==_",
    "relation_ne": "_!=_",
    "relation_in": "_in_",
    "addition_add": "_+_",
    "addition_sub": "_-_",
    "multiplication_mul": "_*_",
    "multiplication_div": "_/_",
    "multiplication_mod": "_%_",
    "unary_not": "!_",
    "unary_neg": "-_",
}
_LOGICAL = {"conditionaland": "_&&_", "conditionalor": "_||_"}
# Finds a quote that is never closed, on which the library's pattern takes exponential time.
_QUOTES = re.compile(
    r"""//[^\n]*|("{3}|'{3})(?>\\.|[^\\])*?\1|(["'])(?!\2\2)(?>\\.|[^\\\n])*?\2|(?P<open>["'])""",
    re.DOTALL,
)

Node = Tree[Any]
Path = tuple[str | int, ...]
# The names that an expression may use, each with its fields if those are known.
Names = Mapping[str, Collection[str] | None]


@dataclass(frozen=True)
class Reference:
    """A value that an expression reads, such as `order.status`."""

    path: Path
    position: str
    is_certain: bool  # no `has`, `&&`, `||` or `?` can make it unnecessary


def parse(source: str, names: Names) -> tuple[Node, list[Reference]]:
    """Return an expression's tree and the values that it reads, or raise Invalid."""
    for found in _QUOTES.finditer(source):
        if found["open"]:
            before = source[: found.start()]
            _refuse_syntax(before.count("\n") + 1, found.start() - before.rfind("\n"))
    try:
        tree = CELParser().parse(source)
    except CELParseError as error:
        _refuse_syntax(error.line, error.column)
    builder = _TreeBuilder(names)
    return builder.build(tree, frozenset(), True, 0), builder.references


def path_of(node: Node) -> Path | None:
    """Return the path that a node reads, if it consists of a name and fixed steps."""
    if node.data == "ident":
        return (str(node.children[0]),)
    if node.data not in ("member_dot", "member_index") or not (start := path_of(node.children[0])):
        return None
    step = node.children[1]
    if isinstance(step, str):
        return (*start, str(step))
    key = step.children[0] if step.data == "constant" else None
    if isinstance(key, Decimal):
        return (*start, int(key))
    return (*start, str(key)) if isinstance(key, str) else None


def _position(at: Any) -> str:
    return f"line {getattr(at, 'line', None) or 1}, column {getattr(at, 'column', None) or 1}"


def _refuse_syntax(line: int | None, column: int | None) -> NoReturn:
    raise Invalid(
        f"This is not valid CEL at line {line or 1}, column {column or 1}. Compare with ==, "
        "join with && or ||, put text in quotes, and leave out curly braces."
    ) from None


def _unwrap(node: Node) -> Node:
    """Skip the nodes that only stand for a level of precedence. They are most of a tree."""
    while node.data in _WRAPPERS and len(node.children) == 1:
        node = node.children[0]
    return node


def _as_operation(node: Node) -> Node:
    """Give every operator one form: its name, and then its operands."""
    if node.data in _LOGICAL:
        return Tree("operation", [_LOGICAL[node.data], *node.children], node.meta)
    if node.data in ("relation", "addition", "multiplication", "unary"):
        left, right = node.children
        return Tree("operation", [_OPERATORS[left.data], *left.children, right], node.meta)
    return node


def _constant(token: Token) -> Any:
    if token.type in ("STRING_LIT", "MLSTRING_LIT"):
        return str.__str__(celstr(token))
    if token.type in ("BOOL_LIT", "NULL_LIT"):
        return {"true": TRUE, "false": FALSE}.get(token)
    digits = token.rstrip("uU")
    return to_number(str(int(digits, 16)) if "0x" in digits else digits)


class _TreeBuilder:
    """Checks the library's tree, and builds the smaller one that `expression` evaluates."""

    def __init__(self, names: Names) -> None:
        self._names = names
        self.references: list[Reference] = []

    def build(self, raw: Node, local: frozenset[str], certain: bool, depth: int) -> Node:
        """`local` holds the variables of the macros around this node."""
        if depth > MAX_DEPTH:
            raise Invalid(f"An expression can be nested at most {MAX_DEPTH} levels deep.")
        node = _unwrap(raw)
        match node.data:
            case "literal":
                return self._literal(node)
            case "ident" if node.children[0] in TYPE_NAMES.keys() - local - self._names.keys():
                return Tree("constant", [TYPE_NAMES[str(node.children[0])]], node.meta)
            case "member_dot_arg" if node.children[1] in MACROS:
                return self._macro(node, local, certain, depth)
            case "member_dot_arg":  # as a function, or the library would run its own `min`
                receiver, name, *rest = node.children
                given = Tree("exprlist", [receiver, *(rest[0].children if rest else ())])
                node = Tree("ident_arg", [name, given], node.meta)
            case "dot_ident" | "dot_ident_arg" | "member_object":
                _refuse_syntax(node.meta.line, node.meta.column)
        is_has = node.data == "ident_arg" and node.children[0] == "has"
        inner = certain and not is_has and node.data not in _BRANCHES
        count = len(self.references)
        children = [
            self.build(child, local, inner, depth + 1) if isinstance(child, Tree) else child
            for child in node.children
        ]
        built = _as_operation(Tree(str(node.data), children, node.meta))
        if (path := path_of(built)) and path[0] not in local:
            self._check_path(path, node)
            self.references[count:] = [Reference(path, _position(node.meta), certain)]
        if node.data == "ident_arg":
            self._check_function(built)
        if node.data in ("ident", "member_dot"):  # a token compares far more slowly than a text
            built.children[-1] = str(built.children[-1])
        needs_wrapper = node.data in ("ident_arg", "list_lit", "map_lit")
        return Tree("primary", [built], node.meta) if needs_wrapper else built

    def _literal(self, node: Node) -> Node:
        token = node.children[0]
        assert isinstance(token, Token)
        try:
            return Tree("constant", [_constant(token)], node.meta)
        except (ArithmeticError, ValueError, BadValue):
            _refuse_syntax(token.line, token.column)

    def _macro(self, node: Node, local: frozenset[str], certain: bool, depth: int) -> Node:
        receiver, name, *rest = node.children
        given = [_unwrap(each) for each in rest[0].children] if rest else []
        if len(given) not in ((2, 3) if name == "map" else (2,)) or given[0].data != "ident":
            raise Invalid(
                f"{name} at {_position(name)} takes a name for each item and an expression, "
                "as in items.all(i, i.price > 0)."
            )
        if len(given) == 3:  # the library lacks `map(x, condition, value)`
            kept = [receiver, Token("IDENT", "filter"), Tree("exprlist", given[:2])]
            receiver = Tree(node.data, kept, node.meta)
        items = self.build(receiver, local, certain, depth + 1)
        body = self.build(given[-1], local | {str(given[0].children[0])}, False, depth + 2)
        # The library would take any text for a list, and any value for true.
        if name != "map":
            body = Tree("condition", [body], given[1].meta)
        arguments = Tree("exprlist", [given[0], body])
        return Tree(node.data, [Tree("items", [items], items.meta), name, arguments], node.meta)

    def _check_path(self, path: Path, node: Node) -> None:
        root = str(path[0])
        if root not in self._names:
            raise Invalid(
                f"Unknown name “{root}” at {_position(node.meta)}. Put text in quotes, or use "
                f"one of these: {', '.join(self._names)}."
            )
        fields = self._names[root]
        if len(path) == 2 and fields is not None and path[1] not in fields:
            raise Invalid(
                f"Unknown name “{root}.{path[1]}” at {_position(node.meta)}. "
                f"These exist: {', '.join(fields) or '-'}."
            )

    def _check_function(self, call: Node) -> None:
        name, *rest = call.children
        given = rest[0].children if rest else []
        if name == "has":
            if [each.data for each in given] != ["member_dot"]:
                raise Invalid(f"has at {_position(name)} takes one field, as in has(order.paid).")
        elif name not in ARITY:
            raise Invalid(
                f"Unknown function “{name}” at {_position(name)}. "
                f"These exist: {', '.join(sorted(['has', *MACROS, *ARITY]))}."
            )
        elif len(given) not in ARITY[str(name)]:
            raise Invalid(f"{name} at {_position(name)} has the wrong number of arguments.")
