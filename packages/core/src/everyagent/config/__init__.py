"""The tables and keys of `.everyagent/config.toml`, and reading it."""
