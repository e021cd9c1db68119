"""Reads a customer's words by fixed rules: their language, a yes or no, and a withdrawal."""
