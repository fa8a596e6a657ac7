"""Readers of the files that users give to components."""
