"""Path patterns as in `.gitignore`: a bare name at any depth, and a folder with all that it holds."""

from collections.abc import Callable, Iterable
from functools import cache

from everyagent.support.errors import UserError

MAX_CHOICES = 500


@cache
def matcher(patterns: tuple[str, ...]) -> Callable[[str], bool]:
    if not patterns:
        return lambda _: False
    import re

    compiled = re.compile(_translated(patterns))
    return lambda path: bool(compiled.match(path))


def expression(pattern: str) -> str:
    """A regular expression, for hooks, which have no time to load wcmatch. `[id]` also matches itself."""
    return _translated(dict.fromkeys([pattern, pattern.replace("[", "\\[")]))


def from_root(pattern: str) -> str:
    pattern = pattern.rstrip("/")
    return pattern.removeprefix("./").removeprefix("/") if "/" in pattern else f"**/{pattern}"


def _forms(pattern: str) -> list[str]:
    rooted = from_root(pattern)
    return [rooted] if rooted.endswith("/**") else [rooted, f"{rooted}/**"]


def _translated(patterns: Iterable[str]) -> str:
    from wcmatch import glob
    from wcmatch._wcparse import PatternLimitException

    flags, expressions = glob.GLOBSTAR | glob.BRACE | glob.DOTGLOB | glob.FORCEUNIX, []
    for pattern in patterns:
        try:
            expressions += glob.translate(_forms(pattern), flags=flags, limit=2 * MAX_CHOICES)[0]
        except PatternLimitException:
            raise UserError(
                f"The braces in {pattern[:80]!r} give over {MAX_CHOICES} choices, which is the limit."
            ) from None
    return "|".join(expressions)
