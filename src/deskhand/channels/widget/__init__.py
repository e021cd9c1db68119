"""The chat widget for a business's website."""
