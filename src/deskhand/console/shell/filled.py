"""A form whose fields are those of an input."""

from deskhand.base.fields import M, validated
from deskhand.console.shell.visit import Visit


async def filled(visit: Visit, shape: type[M]) -> M:
    form = await visit.form()
    return validated(shape, {name: form[name] for name in shape.model_fields if name in form})
