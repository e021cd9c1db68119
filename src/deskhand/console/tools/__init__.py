"""The pages for tools. `routes` has the list and the editor, and `tester` the panel beside it.

`form` and `parameter_table` convert between the editor's controls and a tool's fields.
`save_warnings` asks before a save that weakens a tool.
"""
