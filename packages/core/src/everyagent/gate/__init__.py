"""The commit gate: the checks on what git is about to commit, and the git hooks that run them.

`githook.py` is where a commit comes in, and `run_checks.py` lists the checks.
"""
