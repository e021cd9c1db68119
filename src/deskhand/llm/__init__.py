"""Language models, embedders and speech to text, behind interfaces that hide who runs them.

Start with `interface`, which is all that a turn knows of a model, and `models`, which picks one.
Remote models are in `providers`, those on this machine in `local`, and embedders in `embedding`.
`messages` converts history for every wire format, `clients` makes the HTTP clients, and `hub`
downloads weights.
"""
