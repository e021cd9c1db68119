"""The figures of the last days, and the first steps."""
