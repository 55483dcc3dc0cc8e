"""Stale references: the paths, commands and names in agents' texts that lead nowhere.

`find.py` is the entry point. `texts.py` and `precheck.py` import no Markdown parser, so the gate may use them
for any commit.
"""
