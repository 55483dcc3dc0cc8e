"""`everyagent review`: other agents review a branch.

`subject` finds what is reviewed, and `prompt` writes the request. `reviewers` runs the hosts side by side,
each read-only on a throwaway worktree. `findings` reads their replies and merges them.
"""
