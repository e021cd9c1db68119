"""A call that still lacks values. It travels with the question, as the reply's opaque part."""

import re

from pydantic import BaseModel, ValidationError

from deskhand.base.jsontext import JsonObject

_KEY = "guided"
_MOMENT = re.compile(r"(\d{4}-\d\d-\d\d)(?:$|T(\d\d:\d\d))")


class Draft(BaseModel):
    tool: str
    arguments: JsonObject = {}
    # The halves of each date and time in ISO form, since they may come in separate messages.
    days: dict[str, str] = {}
    clocks: dict[str, str] = {}
    asked: str | None = None  # the parameter that the customer was last asked for
    # Set while a lookup or a search runs on this call's behalf.
    waits_for: str | None = None
    fit: float = 0  # how well the tool suited the message, to be held against the knowledge

    @classmethod
    def of_call(cls, tool: str, arguments: JsonObject | str) -> "Draft":
        arguments = {} if isinstance(arguments, str) else arguments
        draft = cls(tool=tool, arguments=arguments)
        for name, value in arguments.items():
            if moment := _MOMENT.match(str(value)):
                draft.days[name] = moment[1]
                if moment[2]:
                    draft.clocks[name] = moment[2]
        return draft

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
