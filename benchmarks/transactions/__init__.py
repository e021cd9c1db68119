"""The longest write transactions, at usual sizes and at ten times those."""
