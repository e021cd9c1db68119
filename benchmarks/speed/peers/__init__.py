"""The same turn in other agent frameworks, which the `cpu` benchmark compares Deskhand with."""
