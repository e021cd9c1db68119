"""Models that run elsewhere.

`endpoint` says where a model is and which key opens it. `chat` speaks Chat Completions to any
address, and `sdk` speaks to OpenAI, Anthropic and Google. `errors` words the failures of both.
"""
