"""Project documents: `everyagent docs`. The Markdown files are the source; the index is a cache.

Hooks load `model`, `files`, `index` and `agent_context`. Those import the parser only if a file has changed.
"""
