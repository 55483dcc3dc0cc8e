"""Rules that allow, ask about or deny a tool call."""
