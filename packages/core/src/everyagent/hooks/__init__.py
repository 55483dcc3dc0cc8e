"""The event flow: a host's payload, one event, the handlers, one reply, the host's shape.

This runs on every step of an agent. Until there is something to judge it imports little beyond `os` and
`json`: not `typing`, `msgspec`, `tomllib` or `subprocess`.
"""
