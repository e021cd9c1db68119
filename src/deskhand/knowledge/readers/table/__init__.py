"""One model for the tables of every format.

A reader fills a `Grid`. `layout` finds the tables in it, `header` their labels, and `rows` turns
each of their rows into a line that makes sense alone.
"""
