"""Handing work from one agent to another: `everyagent handoff`, `resume` and `checkpoint`.

1. `transcript_files` and `finder` find the project's sessions among the hosts' own files.
2. A module in `readers/` turns a host's format into a `transcript.Transcript`.
3. `session_facts` extracts what matters from it, `picking` picks one, and `chain` adds those that led to it.
4. `brief` combines their `conversation` and `failures` with git's state, `budget` shortens that, and
   `brief_markdown` prints it.
5. `launch` starts the next host with the brief.

Hooks write `checkpoints`, and show the `reminder` at the start of a session. `history/` searches them all.
"""
