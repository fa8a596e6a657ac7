"""Reads an input once, one file at a time, into the facts that the rules need. Nothing in it runs or is unpacked."""
