"""Models that run elsewhere.

`endpoint` says where a model is and which key opens it. `chat` speaks Chat Completions to any
address, and `sdk` speaks to OpenAI, Anthropic and Google. For both, `portable` and `schemas` fit
the tools to every provider's rules, `vision` finds out which images a model takes, and `errors`
words the failures.
"""
