"""Helpers that every package uses: files, git, processes, locks, state, errors, findings and records."""
