"""Rules, slash commands and subagents. Each is one Markdown file with front matter."""
