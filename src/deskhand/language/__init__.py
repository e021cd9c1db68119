"""Reads words by fixed rules: their language, a yes or no, a withdrawal, and their search terms."""
