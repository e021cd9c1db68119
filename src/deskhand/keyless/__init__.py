"""The guided model, which needs no API key: a rule-based dialogue system around a small LLM.

It stands in for a local model that has no tool calling. Code and the embedder decide nearly
everything, and the LLM gets two short questions (`prompts`). Only `app.wiring` imports the package.
It learns what the server did from typed facts (`llm.interface`), not from the server's wording.

The package is frozen. Rules tuned on more businesses did not carry over to new ones, so add no
rules of language, and check with `benchmarks/keyless` that a change leaves the replies as they are.

Start at `model`. A reply goes through `state`, `tool_choice`, `slot_filling`, `planner` and
`responses`, in that order. The other modules serve those.
"""
