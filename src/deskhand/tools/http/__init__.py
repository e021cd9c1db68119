"""Calls a business's API: build the request, send it, and shape the answer for the model."""
