"""Every piece of agent setup in a repository, and what each selected host gets of it.

`init`, `sync`, `status`, `doctor` and `verify` all report from this one table.
"""
