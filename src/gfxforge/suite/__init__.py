"""Compiles the C++ suite for an image and runs its checks there. `rehearse` and `validate` are its two modes."""
