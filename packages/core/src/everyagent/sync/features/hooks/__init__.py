"""The entries in a host's settings that call our hooks, and the team's own hooks."""
