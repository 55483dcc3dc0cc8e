"""The `init`, `sync` and `remove` commands: read the sources, plan, compare with the disk, and apply."""
