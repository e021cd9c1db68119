"""The questions that come before an assistant, a tool or a channel is deleted."""
