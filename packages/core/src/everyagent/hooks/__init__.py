"""Answering a host's hook: read its payload into an Event, run the handlers, and print their Reply.

This runs on every step of an agent. Until there is something to check, it imports little beyond `os` and
`json`, and in particular not `typing`, `msgspec`, `tomllib` or `subprocess`. That is why so many imports
here are inside functions.
"""
