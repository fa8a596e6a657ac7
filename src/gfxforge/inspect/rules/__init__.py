"""Judges what was read. Each module has a `check` that yields findings."""
