"""The questions that the assistant could not answer, grouped into gaps."""
