"""Runs three invented businesses' scenarios on the model that needs no key. See `__main__`."""
