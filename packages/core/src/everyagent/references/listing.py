"""A list of files, indexed so that a lookup does not go through all of them."""

import re
from bisect import bisect_left
from collections.abc import Iterable
from functools import cached_property

from everyagent.documents import scopes


class Listing:
    def __init__(self, files: Iterable[str]) -> None:
        self.files = sorted(files)

    def has(self, path: str) -> bool:
        """Whether it is one of the files or of their folders."""
        is_file = bool(path) and self._first_from(path) == path
        return is_file or self._first_from(f"{path}/").startswith(f"{path}/")

    def _first_from(self, start: str) -> str:
        index = bisect_left(self.files, start)
        return self.files[index] if index < len(self.files) else ""

    @cached_property
    def _by_name(self) -> dict[str, list[str]]:
        """The files and their folders."""
        index: dict[str, list[str]] = {}
        seen = set[str]()
        for path in self.files:
            while path and path not in seen:
                seen.add(path)
                folder, _, name = path.rpartition("/")
                index.setdefault(name, []).append(path)
                path = folder
        return index

    def ending_in(self, tail: str) -> list[str]:
        """Returns the files and folders whose last names are `tail`, such as `db/schema.py`."""
        candidates = self._by_name.get(tail.rpartition("/")[2], ())
        return [path for path in candidates if f"/{path}".endswith(f"/{tail}")]

    def starting_with(self, start: str) -> list[str]:
        return self.files[bisect_left(self.files, start) : bisect_left(self.files, f"{start}\U0010ffff")]

    def first_match(self, pattern: str) -> str:
        """Returns a file that matches the glob, or an empty string."""
        for scope in scopes.from_patterns([pattern]):
            for path in self.starting_with(scope.anchor):
                if scope.literal in path and re.match(scope.expression, path):
                    return path
        return ""
