"""How conversations turned out.

`outcomes` judges a log, `counting` adds that up by day, and `statistics` reads the sums.
"""
