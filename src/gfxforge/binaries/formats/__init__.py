"""The files that hold device code, and how to read them."""
