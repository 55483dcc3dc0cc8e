"""Finding secrets with Kingfisher's rules, offline. `scan.py` is the way in."""

LONG_WORD = 10  # Most secrets are inside a run of at least this many bytes without white space.
