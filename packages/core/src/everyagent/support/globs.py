"""Path patterns that work as in `.gitignore`: a bare name matches at any depth, and a folder its contents."""

import re
from collections.abc import Callable, Iterable
from functools import cache

from everyagent.support.errors import UserError

MAX_CHOICES = 500  # How many patterns the braces in one pattern may expand to.


@cache
def matcher(patterns: tuple[str, ...]) -> Callable[[str], bool]:
    """Returns a function that tells whether a path, relative to the root, matches any of the patterns."""
    if not patterns:
        return lambda _: False
    compiled = re.compile(_to_regex(patterns))
    return lambda path: bool(compiled.match(path))


def expression(pattern: str) -> str:
    """Returns a regular expression that can be stored for hooks, which have no time to import wcmatch.

    Brackets also match themselves, because web frameworks have folders such as `[id]`.
    """
    with_literal_brackets = pattern.replace("[", "\\[")
    return _to_regex(dict.fromkeys([pattern, with_literal_brackets]))


def from_root(pattern: str) -> str:
    """Rewrites a pattern as a plain glob that starts at the root: `*.py` becomes `**/*.py`."""
    pattern = pattern.rstrip("/")
    return pattern.removeprefix("./").removeprefix("/") if "/" in pattern else f"**/{pattern}"


def _to_regex(patterns: Iterable[str]) -> str:
    from wcmatch import glob

    flags = glob.GLOBSTAR | glob.BRACE | glob.DOTGLOB | glob.FORCEUNIX
    expressions = []
    for pattern in patterns:
        rooted = from_root(pattern)
        globs = [rooted] if rooted.endswith("/**") else [rooted, f"{rooted}/**"]
        # One glob may have twice as many choices, as it costs no more than two globs do.
        _check_braces(pattern, limit=2 * MAX_CHOICES // len(globs))
        included, _excluded = glob.translate(globs, flags=flags, limit=0)
        expressions += included
    return "|".join(expressions)


def _check_braces(pattern: str, limit: int) -> None:
    import bracex

    try:
        bracex.expand(pattern, keep_escapes=True, limit=limit)
    except bracex.ExpansionLimitException:
        raise UserError(
            f"The braces in {pattern[:80]!r} give over {MAX_CHOICES} choices, which is the limit."
        ) from None
