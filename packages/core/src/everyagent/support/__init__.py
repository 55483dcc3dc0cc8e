"""Plumbing that every part uses: files, git, processes, locks, errors and records."""
