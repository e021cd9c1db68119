"""Reads a customer's words: their language, a yes or no, a withdrawal, and their search terms."""
