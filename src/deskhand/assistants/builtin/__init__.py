"""The tools that every assistant has."""
