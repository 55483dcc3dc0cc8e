"""The shortcuts check: the ways to a green build that leave the problem in place, found in a diff.

`check.py` is the way in, and `patterns.toml` has everything that is particular to a language or a tool.
"""
