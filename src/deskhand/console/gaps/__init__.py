"""The Gaps page: what the assistant could not answer, and writing the answer."""
