"""AMD device-code formats: read them, and cut them down to one target.

A build stage copies this package and runs it as top-level `binaries`, so it imports nothing else of gfxforge and uses
relative imports only. A change to any file here rebuilds every cut stage: code that only `inspect` needs lives there.
"""
