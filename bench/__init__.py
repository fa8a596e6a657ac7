"""Measures gfxforge against what a user would do without it. Every figure is a ratio within one run."""
