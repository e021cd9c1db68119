"""Adapts python-liquid to collect pieces in place of text, and to keep within a budget."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from io import StringIO
from typing import Any, TextIO

from liquid import BoundTemplate, Environment, Expression, Node, RenderContext, Token
from liquid.builtin import output
from liquid.builtin.expressions import Path
from liquid.builtin.expressions.logical import is_truthy
from liquid.builtin.expressions.primitive import RangeLiteral
from liquid.builtin.tags import cycle_tag, echo_tag, ifchanged_tag
from liquid.token import TOKEN_EXPRESSION

from deskhand.tools.templates import filters, limits, xml_values
from deskhand.tools.templates.local_forms import TwoForms, add_local_form
from deskhand.tools.templates.pieces import Composed, Output, Piece, Written, as_text, piece_text
from deskhand.tools.xml_data import Element

Tracker = Callable[[str, Callable[[object], object], object, Sequence[object]], object]
_NAMES = "limit|offset|cols|required|with|as"
_PROPERTIES = (
    f"{_NAMES}|true|false|nil|null|empty|blank|and|or|contains|not|in|reversed|continue|for|if|else"
)
_KEYWORD = re.compile(
    r"""^[ \t]*#[^\n]*|"[^"]*"|'[^']*'|"""
    rf"(?P<word>(?<=[\w\]?]\.)(?:{_PROPERTIES})|(?<![\w-])(?:{_NAMES})(?![ \t]*:))(?![\w?-])",
    re.MULTILINE,
)
_FULL_WIDTH = 0xFEE0
_DISGUISES = {word: chr(ord(word[0]) + _FULL_WIDTH) + word[1:] for word in _PROPERTIES.split("|")}
_ORIGINALS = {disguise: word for word, disguise in _DISGUISES.items()}


class OutputBuffer(StringIO):
    """Collects the output: as pieces if it will be escaped later, and else as plain text."""

    def __init__(self, *, keeps_pieces: bool) -> None:
        super().__init__()
        self.pieces: list[Piece] = []
        self._local: dict[tuple[int, int], str] = {}  # by the span whose place each takes
        self._keeps_pieces = keeps_pieces
        self._length = 0
        self._weight = 0

    def write(self, text: str, /) -> int:
        return self.add(text)

    def add(self, piece: Piece) -> int:
        text = piece_text(piece)
        self._length += len(text)
        limits.require(self._length, limits.MAX_TEXT, "characters of output")
        if not self._keeps_pieces:
            if isinstance(value := piece.value if isinstance(piece, Output) else piece, TwoForms):
                self._local[self._length - len(text), self._length] = value.local
            return super().write(text)
        self._weight += 1 + (text.weight if isinstance(text, Composed) else 0)
        limits.require(self._weight, limits.MAX_PIECES, "parts in a request")
        self.pieces.append(piece)
        return len(text)

    def getvalue(self) -> str:
        if self._keeps_pieces:
            return Written.of(self.pieces)
        text, parts, done = super().getvalue(), [], 0
        for (start, end), local in self._local.items():
            parts += [text[done:start], local]
            done = end
        return TwoForms.of(text, "".join(parts) + text[done:]) if parts else text


class BudgetedContext(RenderContext):
    """The state of one rendering. It enforces the budget, and hands filters to the tracker."""

    def __init__(
        self,
        template: BoundTemplate,
        values: Mapping[str, Any],
        tracker: Tracker | None,
        language: str | None = None,  # of the customer who will read it
    ) -> None:
        super().__init__(template, globals=values)
        self.budget = limits.Budget()
        self._tracker = tracker
        self._language = language

    def get_buffer(self, buf: TextIO | None = None) -> OutputBuffer:
        return OutputBuffer(keeps_pieces=self._tracker is not None)

    def get(self, path: list[object], **options: Any) -> object:
        self.budget.check_time()
        return xml_values.as_seen(super().get(path, **options))

    def get_item(self, obj: Any, key: Any) -> Any:
        if isinstance(obj, Element | xml_values.ElementText):
            return xml_values.read_field(obj, key)
        return super().get_item(obj, key)

    def assign(self, key: str, val: Any) -> None:
        self.budget.hold(key, _size(val))
        super().assign(key, val)

    def filter(self, name: str, token: Token | None) -> filters.Filter:
        function = super().filter(name, token)

        def apply(value: object, /, *arguments: object, **options: object) -> object:
            self.budget.check_time()
            value = xml_values.filter_argument(name, value)
            if filters.reads_text(name) or (name == "slice" and not isinstance(value, list)):
                value = filters.text_argument(value)
            if filters.reads_text(name):
                arguments = tuple(map(filters.text_argument, arguments))

            def run(subject: object) -> object:
                result = function(subject, *arguments, **options)
                filters.check_result(result)
                if self._language and isinstance(result, str):
                    given = subject, *arguments
                    result = add_local_form(name, function, given, result, self._language)
                return xml_values.as_seen(result)

            return self._tracker(name, run, value, arguments) if self._tracker else run(value)

        return apply


def _size(value: object) -> int:
    if isinstance(value, list):
        texts = sum(len(item) for item in value if isinstance(item, str))
        return texts + limits.ITEM_WEIGHT * len(value)
    if isinstance(value, Composed):
        return len(value) + limits.ITEM_WEIGHT * value.weight
    return len(value) if isinstance(value, str) else 0


class StepCounter(Node):
    """Counts a step. It stands first in every block, so that a silent loop is counted too."""

    def render_to_output(self, context: RenderContext, buffer: TextIO) -> int:
        assert isinstance(context, BudgetedContext)
        context.budget.step()
        return 0


class BoundedRange(RangeLiteral):
    __slots__ = ()

    def evaluate(self, context: RenderContext) -> range:
        numbers = super().evaluate(context)
        limits.require(numbers.stop - numbers.start, limits.MAX_RANGE, "numbers in a range")
        return numbers


class NilAsBlank(Expression):
    """Makes `nil == blank`, as in Shopify's Liquid. `{% if note != blank %}` relies on it."""

    def __init__(self, compared: Expression) -> None:
        super().__init__(compared.token)
        self._compared = compared

    def evaluate(self, context: RenderContext) -> object:
        value = self._compared.evaluate(context)
        return value if is_truthy(value) else ""

    def children(self) -> list[Expression]:
        return [self._compared]


def _put(buffer: TextIO, piece: Piece) -> int:
    # The library gives a block of nothing but whitespace a buffer that discards it.
    return buffer.add(piece) if isinstance(buffer, OutputBuffer) else 0


class _OutputNode(output.OutputNode):
    def __init__(self, token: Token, expression: Expression) -> None:
        super().__init__(token, expression)
        paths = (each for each in expression.children() if isinstance(each, Path))
        self._variable = original_name(next(paths, expression).token.value)

    def render_to_output(self, context: RenderContext, buffer: TextIO) -> int:
        return _put(buffer, Output(self.expression.evaluate(context), self._variable))


class _CycleNode(cycle_tag.CycleNode):
    def render_to_output(self, context: RenderContext, buffer: TextIO) -> int:
        if self.group:
            key: object = hash(as_text(self.group.evaluate(context)))
        else:
            key = tuple(map(str, self.args))
        index = context.cycle(key, len(self.args))
        if index >= len(self.args):
            return 0
        chosen = self.args[index]
        return _put(buffer, Output(chosen.evaluate(context), original_name(chosen.token.value)))


class _IfChangedNode(ifchanged_tag.IfChangedNode):
    def render_to_output(self, context: RenderContext, buffer: TextIO) -> int:
        inner = context.get_buffer(buffer)
        self.block.render(context, inner)
        text = inner.getvalue()
        if not context.ifchanged(text):
            return 0
        pieces = text.pieces if isinstance(text, Written) else [text]
        return sum(_put(buffer, piece) for piece in pieces)


class _Output(output.Output):
    node_class = _OutputNode


class _Echo(echo_tag.EchoTag):
    node_class = _OutputNode  # type: ignore[assignment]


class _Cycle(cycle_tag.CycleTag):
    node_class = _CycleNode


class _IfChanged(ifchanged_tag.IfChangedTag):
    node_class = _IfChangedNode


class _Liquid(Environment):
    block_nesting_limit = limits.MAX_NESTING
    context_depth_limit = 2 * limits.MAX_NESTING

    def setup_tags_and_filters(self, *, extra: bool = False) -> None:
        super().setup_tags_and_filters()
        del self.tags["include"], self.tags["render"]
        for tag in (_Output, _Echo, _Cycle, _IfChanged):
            self.add_tag(tag)
        filters.install_filters(self)

    def tokenizer(self) -> Any:
        tokenize = super().tokenizer()
        return lambda source: _disguise_keywords(tokenize(source))


def _disguise_keywords(tokens: Iterator[Token]) -> Iterator[Token]:
    """Let `limit`, `offset` and the like be names, as they are in Shopify's Liquid.

    python-liquid reserves them everywhere, which would refuse `?limit={{ limit }}` and
    `response.offset`. They pass its parser with a full-width first letter, so positions stay.
    """
    for token in tokens:
        if token.kind == TOKEN_EXPRESSION:
            text = _KEYWORD.sub(lambda found: _DISGUISES.get(found["word"], found[0]), token.value)
            yield token._replace(value=text)
        else:
            yield token


def original_name(name: str) -> str:
    return _ORIGINALS.get(name, name)


LIQUID = _Liquid()
