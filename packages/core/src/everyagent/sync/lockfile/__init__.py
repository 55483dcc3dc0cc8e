"""The lockfile: which files, keys and blocks are ours, and what we last wrote there.

This module imports nothing, because hooks load `light_reader` through it.
"""
