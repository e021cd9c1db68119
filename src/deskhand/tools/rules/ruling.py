"""What a tool's rules say of one call. A trace stores it, and the editor shows it."""

from dataclasses import dataclass, field
from typing import Literal

from deskhand.base.jsontext import JsonObject
from deskhand.conversations.entries import Outcome
from deskhand.language.localized import Localized
from deskhand.tools.fields.rules import Consequence
from deskhand.tools.interface import Attempt
from deskhand.tools.rules.expression import RuleError, Scope
from deskhand.tools.rules.parser import Path


class RuleBroken(RuleError):
    """A rule was judged, and does not hold. Its message is for the model."""

    def __init__(
        self,
        message: str,
        missing: Path = (),
        *,
        hands_off: bool = False,
        fields: frozenset[Path] = frozenset(),
    ) -> None:
        super().__init__(message, missing)
        self.hands_off = hands_off
        self.fields = fields  # of the fetched records that the rule read


class LookupFailed(RuleError):
    def __init__(self, message: str, found_nothing: bool = False) -> None:
        super().__init__(message)
        self.found_nothing = found_nothing


def lacks(path: Path) -> RuleError:
    return RuleError(f"{'.'.join(map(str, path))} does not exist.", path)


@dataclass(frozen=True)
class RuleVerdict:
    tool: str  # whose rule it is: the called tool's, or that of a tool that was looked up
    require: str
    verdict: Literal["held", "broken", "error"]
    otherwise: Consequence
    message: str
    values: JsonObject  # what the expression read, by path
    error: str | None = None  # why it could not be judged


@dataclass(frozen=True)
class LookupTrace:
    name: str
    tool: str
    arguments: JsonObject
    outcome: Outcome
    attempt: Attempt | None  # its last one


@dataclass(frozen=True)
class Ruling:
    """The default is the ruling of a tool without rules."""

    scope: Scope | None = None  # with the lookups
    verdicts: tuple[RuleVerdict, ...] = ()
    lookups: tuple[LookupTrace, ...] = ()
    objection: RuleError | None = None  # why the call must not be made, or its result not shown
    staff_reasons: tuple[str, ...] = ()  # the broken rules that staff can overrule
    confirmation: Localized | None = None
    remembered: JsonObject = field(default_factory=dict)  # None unsets a variable
    remember_error: str | None = None

    @property
    def missing_variable(self) -> str | None:
        path = self.objection.missing if self.objection else ()
        return str(path[1]) if len(path) == 2 and path[0] == "vars" else None

    @property
    def missing_proof(self) -> str | None:
        """The field of the contact that the call needs, and that is not proven."""
        path = self.objection.missing if self.objection else ()
        if not self.scope or path[:1] != ("contact",):
            return None
        is_proof = len(path) == 2 or not self.scope.values["contact"]["verified"]
        return f"contact.{path[1]}" if is_proof else None

    @property
    def found_nothing(self) -> bool:
        """Whether a lookup found no record, which most likely means a mistyped number."""
        return isinstance(self.objection, LookupFailed) and self.objection.found_nothing

    @property
    def fault(self) -> str | None:
        """Why the rules could not be judged, if that is for an admin to look into."""
        objection = self.objection
        is_ordinary = isinstance(objection, RuleBroken) or self.missing_variable
        if objection is None or is_ordinary or self.missing_proof:
            return self.remember_error
        return objection.message
