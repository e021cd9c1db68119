"""Helpers for routes that handle a form: reading its fields, and answering with a secret."""

from starlette.datastructures import QueryParams

from deskhand.base.fields import M, validated
from deskhand.console.shell.context import RequestContext


async def filled(ctx: RequestContext, shape: type[M]) -> M:
    """Validate the submitted form as a model."""
    form = await ctx.form()
    return validated(shape, {name: form[name] for name in shape.model_fields if name in form})


def named_under(prefix: str, form: QueryParams) -> dict[str, str]:
    """Return the filled fields whose names start with the prefix, by the rest of their names."""
    return {k.removeprefix(prefix): v for k, v in form.items() if k.startswith(prefix) and v}
