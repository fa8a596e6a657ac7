"""Mends known faults in a tree, with no compiler. `apply.py` lists the kinds."""
