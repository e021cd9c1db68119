"""Where each parameter is sent: `placement` as the controls of its row, and back."""

from starlette.datastructures import QueryParams

from deskhand.base.jsontext import JsonObject, parse_json
from deskhand.console.shell.filled import named_under
from deskhand.console.tools.parameter_table import Table, row_keys
from deskhand.tools.definition import OpenFields
from deskhand.tools.placement import STYLES

Cells = dict[str, str]
STYLE_OPTIONS = [(each, each) for each in sorted({s for some in STYLES.values() for s in some})]


def saved_places(tool: OpenFields) -> dict[str, Cells]:
    """Return the values of each placed parameter's controls, by its name."""
    return {
        name: {
            cell: str(value).lower() if isinstance(value, bool) else value
            for cell, value in place.model_dump(exclude_defaults=True).items()
        }
        for name, place in tool.placement.items()
    }


def read_places(form: QueryParams, table: Table) -> JsonObject:
    """Return the tool's `placement`. A parameter without a row, such as `chatId`, keeps its own."""
    kept = parse_json(form.get("other_places") or "{}")
    places = kept if isinstance(kept, dict) else {}
    for name, key in row_keys(form, table).items():
        if "in" in (cells := named_under(f"{key}.place.", form)):
            if cells["in"] != "body":
                cells.pop("whole", None)  # its box is hidden then
            places[name] = cells
        elif f"{key}.place.in" in form:
            places.pop(name, None)
    return places
