"""Compiled parts: each is a package with a key, kept here, pulled from a registry, or else compiled."""
