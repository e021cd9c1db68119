"""OpenAI, Anthropic and Google, through their SDKs by way of pydantic-ai.

Start with `model`, the only module that may be imported on the event loop: the SDKs take seconds
to load. `client` makes a request, `dialects` sets up each provider, and `errors` sorts failures.
"""
