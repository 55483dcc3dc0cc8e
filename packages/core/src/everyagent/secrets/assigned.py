"""Deciding whether a value that one of our own rules in `assigned.yml` found is really a secret."""

import re

NAME = "assigned-secret"
VARIABLE_ID = "everyagent.assigned-variable"
IDS = (f"everyagent.{NAME}", VARIABLE_ID)  # Both are reported under NAME.

# Placeholders, templates, code, regular expressions, URLs and password hashes.
_NOT_A_SECRET = (
    r"(?i)example|abcd|1234|xxxx|\.\.\.|\*\*\*|^[<{\[].*[>}\]]$"
    r"|[$#%{]\{|\$\(|^[,+)]|\\[xunr]|(?:a-[fz]|0-9).*]|://|^\$[\w-]+(?:\$|$)"
)
# Variables whose keys are meant to be seen, or that are no credentials.
_PUBLIC_KEY = r"(?i)(public|publishable|pub_?key|gpg|(site|cache|anon|storage|search|host)_?key)\w*\W{0,9}$"
_PIECE = r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|[0-9]+"  # A word, a run of capitals, or a number.
_MIN_LENGTH = 10
_MIN_PIECES = 5
_MAX_AVERAGE_PIECE_LENGTH = 3.0


def looks_random(value: str) -> bool:
    """A random value switches between capitals, small letters and digits far more often than words do."""
    pieces = re.findall(_PIECE, value)
    return (
        len(value) >= _MIN_LENGTH
        and len(pieces) >= _MIN_PIECES
        and len("".join(pieces)) < _MAX_AVERAGE_PIECE_LENGTH * len(pieces)
        and not re.search(_NOT_A_SECRET, value)
    )


def is_public(value: str, line: str) -> bool:
    """Whether the name in front of the value says that it is no secret."""
    return bool(re.search(_PUBLIC_KEY, line.partition(value)[0][-100:]))
