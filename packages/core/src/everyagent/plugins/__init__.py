"""`everyagent plugin`: installs our hooks, skill and commands as a host's own plugin, at user level.

`contents` lists a plugin's files and settings, and `changes` compares them with the disk and the `receipt`
of the last install. `install` writes the difference, and runs the host's own commands (`host_commands`).
"""
