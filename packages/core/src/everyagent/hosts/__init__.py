"""The AI coding agents that we support. Each is described by one TOML file in `descriptors/`."""
