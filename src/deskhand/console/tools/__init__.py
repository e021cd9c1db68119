"""The pages for tools. `routes` has the list and the editor, and `tester` the panel beside it.

`form`, `parameter_table` and `rule_rows` convert between the editor's controls and a tool's fields.
`known_values` has the fields that a rule can choose, and `static/builder.js` writes its CEL.
`save_warnings` asks before a save that weakens a tool.
"""
