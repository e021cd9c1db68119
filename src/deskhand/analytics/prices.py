"""Prices a model's request from the list that `genai-prices` ships with. Nothing is fetched."""

from datetime import datetime
from decimal import Decimal

from deskhand.llm.interface import Usage
from deskhand.llm.providers.endpoint import split_prefix

# Under a bare name, an open model may run anywhere. A closed one is bought from its maker.
_CLOSED_MODELS = ("gpt-", "o1", "o3", "o4", "claude-", "gemini-", "grok-")
_OPEN_MODELS = ("gpt-oss",)


def list_price(model: str, usage: Usage, at: datetime) -> Decimal | None:
    """Return what a request cost in US dollars at that time, or None if that is not known."""
    import genai_prices  # its list takes half a second to load

    provider, name = split_prefix(model)
    if provider == "local":
        return Decimal()
    lowered = name.lower()
    is_closed = lowered.startswith(_CLOSED_MODELS) and not lowered.startswith(_OPEN_MODELS)
    if not (provider or is_closed) or not usage.input_tokens:  # some servers report no tokens
        return None
    tokens = genai_prices.Usage(
        input_tokens=usage.input_tokens,
        output_tokens=usage.output_tokens,
        cache_read_tokens=usage.cached_tokens,
        cache_write_tokens=usage.cache_write_tokens,
    )
    try:
        found = genai_prices.calc_price(
            tokens, name, provider_id=provider, genai_request_timestamp=at
        )
    except (LookupError, ValueError):  # no such model, or counts that contradict each other
        return None
    return found.total_price
