"""Cuts a tree down to one target, relabels it, and judges the result."""
