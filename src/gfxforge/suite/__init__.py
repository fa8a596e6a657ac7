"""Compiles the C++ suite for an image and runs its checks there: in a rehearsal, on the emulator or on cards."""
