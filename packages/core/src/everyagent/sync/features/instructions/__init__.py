"""`AGENTS.md`, and the hosts' own instruction files."""
