"""Installing the git hooks that run the gate, without disturbing the hooks that a clone already has."""
