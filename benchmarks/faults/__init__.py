"""The fault run: writes under crashes, repeats and broken connections. Start with `run`."""
