"""The call log: a list of tool calls, and the trace of each."""
