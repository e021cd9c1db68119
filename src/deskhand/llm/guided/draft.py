"""A call that still lacks values. It travels with the question, as the reply's opaque part."""

from pydantic import BaseModel, ValidationError

from deskhand.base.jsontext import JsonObject

_KEY = "guided"


class Draft(BaseModel):
    tool: str
    arguments: JsonObject = {}
    # The halves of each date and time in ISO form, since they may come in separate messages.
    days: dict[str, str] = {}
    clocks: dict[str, str] = {}
    asked: str | None = None  # the parameter that the customer was last asked for

    def corrects(self, before: "Draft") -> bool:
        return not (
            before.arguments.items() <= self.arguments.items()
            and before.days.items() <= self.days.items()
            and before.clocks.items() <= self.clocks.items()
        )

    def to_opaque(self) -> JsonObject:
        return {_KEY: self.model_dump()}

    @classmethod
    def from_opaque(cls, opaque: JsonObject | None) -> "Draft | None":
        try:
            return cls.model_validate((opaque or {}).get(_KEY))
        except ValidationError:  # no question was open, or another model wrote the reply
            return None
