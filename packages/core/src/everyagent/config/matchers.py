"""A hook's `matcher`, as Claude Code reads it: a list of exact names, or else a regular expression."""

import re


def names(matcher: str) -> list[str]:
    """Returns the names in `Edit|Write` or `Edit, Write`. It is empty for any other matcher."""
    if not re.fullmatch(r"[A-Za-z0-9_ ,|-]+", matcher):
        return []
    return [name.strip() for name in re.split("[,|]", matcher) if name.strip()]


def expression(matcher: str) -> str:
    """Returns an expression to search for. JavaScript spells a named group without the `P`."""
    if listed := names(matcher):
        return f"^(?:{'|'.join(listed)})$"
    return "" if matcher == "*" else re.sub(r"\(\?<(?=\w)", "(?P<", matcher)
