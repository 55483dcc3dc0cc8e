"""Installing the git hooks that run the gate, without disturbing the hooks that a clone already has.

Git 2.54 and later run the hooks that `git_config.py` names. For older git, `hook_files.py` adds one line to
each hook. `hooks.py` does both, and `install.py` decides when.
"""
