"""Measures the detection of a customer's language."""
