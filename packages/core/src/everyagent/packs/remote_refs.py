"""Asking a git repository for its branches and tags. No file is fetched."""

import os
import re

from everyagent.support import git

_VERSION_TAG = re.compile(r"refs/tags/(v?(\d+(?:\.\d+)*))")


def list_refs(url: str) -> dict[str, str]:
    """Returns the commit of each ref, by its full name."""
    # At the top of the file system, no repository's config can redirect the URL or name a program.
    rows = git.text(os.path.abspath(os.sep), "ls-remote", "--", url, "HEAD", "refs/heads/*", "refs/tags/*")
    pairs = (row.split("\t") for row in rows.splitlines())
    # The commit of an annotated tag follows the tag itself, under its name and `^{}`.
    return {name.removesuffix("^{}"): commit for commit, name in pairs}


def commit_of(refs: dict[str, str], ref: str) -> str:
    """Resolves a short name in git's order. The result is empty if there is no such ref."""
    names = (ref or "HEAD", f"refs/{ref}", f"refs/tags/{ref}", f"refs/heads/{ref}")
    return next((refs[name] for name in names if name in refs), "")


def newer_tag(refs: dict[str, str], ref: str) -> str:
    """If `ref` is a version's tag, returns the highest tag of the same form that is above it."""
    own = _VERSION_TAG.fullmatch(f"refs/tags/{ref}")
    if not own or own[0] not in refs:
        return ""
    tags = filter(None, map(_VERSION_TAG.fullmatch, refs))
    alike = (tag for tag in tags if tag[2].count(".") == own[2].count("."))
    highest = max(own, *alike, key=lambda tag: [int(number) for number in tag[2].split(".")])
    return "" if highest[1] == ref else highest[1]


def split_ref_and_folder(url: str, path: str) -> tuple[str, str]:
    """A web page's address does not show where a branch such as `bugfix/X-1` ends, but the refs do."""
    parts = path.split("/")
    refs = list_refs(url) if len(parts) > 1 else {}
    ends = (end for end in range(len(parts), 1, -1) if commit_of(refs, "/".join(parts[:end])))
    end = next(ends, 1)
    return "/".join(parts[:end]), "/".join(parts[end:])
