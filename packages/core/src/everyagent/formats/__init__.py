"""Reading and editing JSON, TOML, YAML and Markdown. An edit changes as few of the user's bytes as it can."""
