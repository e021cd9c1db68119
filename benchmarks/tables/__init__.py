"""Measures whether a search finds the cells of tables, in every format."""
