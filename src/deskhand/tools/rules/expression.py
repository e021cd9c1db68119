"""A CEL expression, and the scope of values in which the library's interpreter evaluates it."""

from collections.abc import Mapping
from contextlib import suppress
from datetime import UTC, datetime, tzinfo
from functools import cached_property
from typing import Any

from celpy.celtypes import BoolType
from celpy.evaluation import Activation, CELEvalError, Evaluator
from lark import Tree

from deskhand.base.jsontext import JsonObject, compact_json
from deskhand.tools.rules.functions import (
    FALSE,
    MAX_STEPS,
    TRUE,
    BadValue,
    Functions,
    NoSuchField,
    NumbersAsText,
    TooManySteps,
    WrongType,
    expect,
    from_json,
)
from deskhand.tools.rules.parser import Names, Node, Path, parse, path_of

_MAX_QUOTED = 120
_MAX_VALUE_SHOWN = 300


class RuleError(Exception):
    """An expression has no value. The message is for admins, and never holds a customer's data."""

    def __init__(self, message: str, missing: Path = ()) -> None:
        super().__init__(message)
        self.message = message
        self.missing = missing  # the path of a field that does not exist

    @property
    def lacks_argument(self) -> bool:
        return self.missing[:1] == ("arguments",)


class Scope:
    """The values that a call's expressions and templates see, by name.

    A value is JSON, a moment, or the RuleError that says why there is none.
    """

    def __init__(
        self, values: Mapping[str, Any], zone: tzinfo = UTC, language: str | None = None
    ) -> None:
        self.values, self.zone = values, zone
        self.language = language  # the assistant's, like the zone
        self._converted: dict[str, Any] = {}

    def with_values(self, **values: Any) -> "Scope":
        """Return a scope with more values, which draws on the same budget of steps."""
        scope = Scope({**self.values, **values}, self.zone, self.language)
        scope.functions = self.functions
        scope._converted = {k: v for k, v in self._converted.items() if k not in values}
        return scope

    @cached_property
    def functions(self) -> Functions:
        return Functions(self.zone)

    def resolve(self, name: str) -> Any:
        if name not in self._converted:
            value = self.values.get(name, RuleError(f"{name} does not exist.", (name,)))
            self._converted[name] = from_json(value)
        return self._converted[name]

    def find(self, path: Path) -> Any:
        """Return the JSON at a path. Raise LookupError if there is none."""
        value: Any = self.values
        for step in path:
            if isinstance(value, list) != isinstance(step, int) or not _has_parts(value):
                raise LookupError(step)
            value = value[step]
        if isinstance(value, RuleError):
            raise LookupError(path[0])
        return value.astimezone(self.zone).isoformat() if isinstance(value, datetime) else value

    def for_templates(self) -> JsonObject:
        present = (k for k, v in self.values.items() if not isinstance(v, RuleError))
        return {name: self.find((name,)) for name in present}


class Expression:
    """A parsed expression. It is checked when made and never changes, so threads can share it."""

    def __init__(self, source: str, names: Names) -> None:
        self.source = source
        self._tree, self.references = parse(source, names)
        self.names = {reference.path[0] for reference in self.references}
        self._paths = {format_path(each.path): each.path for each in self.references}

    def holds(self, scope: Scope) -> bool:
        """Evaluate a condition, or raise RuleError."""
        return bool(self._evaluate(Tree("condition", [self._tree], self._tree.meta), scope))

    def value(self, scope: Scope) -> Any:
        """Evaluate the expression to JSON, or raise RuleError."""
        return self._evaluate(Tree("as_json", [self._tree], self._tree.meta), scope)

    def values_read(self, scope: Scope) -> JsonObject:
        """Return the values that it names and that exist, cut short, to explain a verdict."""
        found = {}
        for label, path in self._paths.items():
            with suppress(LookupError):
                value = scope.find(path)
                is_short = value is None or isinstance(value, int | float)
                if not is_short and len(text := compact_json(value)) > _MAX_VALUE_SHOWN:
                    value = f"{text[:_MAX_VALUE_SHOWN]}…"
                found[label] = value
        return found

    def _evaluate(self, tree: Node, scope: Scope) -> Any:
        activation = Activation(functions=scope.functions.by_name)
        interpreter = _Interpreter(tree, activation, self.source, scope, [])
        try:
            result = interpreter.visit(tree)
        except (TooManySteps, RecursionError):
            raise RuleError(f"The rules of one call can take at most {MAX_STEPS} steps.") from None
        if isinstance(result, CELEvalError):
            raise interpreter.cause_of(result)
        return result


def _has_parts(value: Any) -> bool:
    return isinstance(value, list | Mapping)


def format_path(path: Path) -> str:
    steps = (f".{s}" if str(s).isidentifier() else f"[{compact_json(s)}]" for s in path[1:])
    return f"{path[0]}{''.join(steps)}"


class _Interpreter(Evaluator):
    """The library's interpreter, with a budget, our scope, and errors that say what went wrong.

    In CEL an error is a value, which `&&`, `||` and `?` can outweigh.
    """

    def __init__(
        self, tree: Node, activation: Activation, source: str, scope: Scope, errors: list[RuleError]
    ) -> None:
        super().__init__(tree, activation)
        self._source, self._scope, self._errors = source, scope, errors
        self._locals: dict[str, Any] = {}

    def sub_evaluator(self, ast: Node) -> "_Interpreter":
        inner = _Interpreter(ast, self.activation, self._source, self._scope, self._errors)
        inner._locals = dict(self._locals)
        return inner

    def set_activation(self, values: Mapping[str, Any]) -> "_Interpreter":
        self._locals |= values
        return self

    def visit(self, tree: Node) -> Any:
        self._scope.functions.spend()
        try:
            return getattr(self, tree.data)(tree)
        except CELEvalError as error:  # the macros raise theirs
            return error
        except NoSuchField:
            return self._fail(f"{self._quote(tree)} does not exist.", path_of(tree) or ())
        except WrongType as error:
            return self._fail(f"{self._quote(tree)} has the wrong types: {error.types}.")
        except NumbersAsText:
            return self._fail(f"{self._quote(tree)} compares numbers that are text. Use double().")
        except BadValue:
            return self._fail(f"{self._quote(tree)} cannot be computed from these values.")

    def visit_children(self, tree: Node) -> list[Any]:
        return [self.visit(child) if isinstance(child, Tree) else child for child in tree.children]

    def cause_of(self, error: CELEvalError) -> RuleError:
        """Return our own error. The library's are about its internals, or quote values."""
        if isinstance(error.args[0], RuleError):
            return error.args[0]
        vague = RuleError(f"{self._quote(self.ast)} cannot be computed from these values.")
        return self._errors[0] if self._errors else vague

    def constant(self, tree: Node) -> Any:
        return tree.children[0]

    def ident(self, tree: Node) -> Any:
        name = str(tree.children[0])
        value = self._locals[name] if name in self._locals else self._scope.resolve(name)
        return self._as_value(value) if isinstance(value, RuleError) else value

    def member_dot(self, tree: Node) -> Any:
        owner, name = self.visit(tree.children[0]), str(tree.children[1])
        if isinstance(owner, dict) and name in owner:
            return dict.__getitem__(owner, name)  # by far the most common step
        if owner is None:
            raise NoSuchField
        return self._scope.functions.by_name["_[_]"](owner, name)

    def operation(self, tree: Node) -> Any:
        """Apply an operator. The library's own methods spend most of their time on type hints."""
        name, *operands = tree.children
        return self._scope.functions.by_name[str(name)](*map(self.visit, operands))

    def macro_has_eval(self, exprlist: Node) -> Any:
        """Test the last field alone. The library would also answer no for a failed lookup."""
        owner, name = self.visit_children(exprlist.children[0])
        if isinstance(owner, CELEvalError):
            return owner
        expect(dict, owner)
        return TRUE if name in owner else FALSE

    def items(self, tree: Node) -> Any:
        return self._typed(tree, list | dict)

    def condition(self, tree: Node) -> Any:
        return self._typed(tree, BoolType)

    def as_json(self, tree: Node) -> Any:
        value = self.visit(tree.children[0])
        return value if isinstance(value, CELEvalError) else self._scope.functions.to_json(value)

    def _typed(self, tree: Node, kind: Any) -> Any:
        if not isinstance(value := self.visit(tree.children[0]), CELEvalError):
            expect(kind, value)
        return value

    def _fail(self, message: str, missing: Path = ()) -> CELEvalError:
        is_local = bool(missing) and missing[0] in self._locals
        return self._as_value(RuleError(message, () if is_local else missing))

    def _as_value(self, error: RuleError) -> CELEvalError:
        self._errors[:] = [error]
        return CELEvalError(error)

    def _quote(self, tree: Node) -> str:
        start, end = (getattr(tree.meta, name, None) for name in ("start_pos", "end_pos"))
        text = " ".join(self._source[start:end].split())
        return f"{text[:_MAX_QUOTED]}…" if len(text) > _MAX_QUOTED else text
