"""Turns a real conversation into a scenario. Start at `record`, which uses `turns` and `masks`."""
