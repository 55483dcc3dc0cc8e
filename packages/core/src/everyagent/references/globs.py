"""Globs that match nothing: in a rule's front matter, and in the text."""

from collections.abc import Iterator

from everyagent.documents import scopes
from everyagent.formats.structured import Table
from everyagent.references import texts, wording
from everyagent.references.listing import Listing
from everyagent.references.model import Stale, Text
from everyagent.references.paths import Mention
from everyagent.references.project_files import ProjectFiles
from everyagent.sync.features.prompts.source import normalised


def in_front_matter(files: ProjectFiles, text: Text, fields: Table) -> Iterator[tuple[Stale, list[str]]]:
    """A list such as `*.ts, *.tsx` is meant to cover what may come, so one unused glob is not yet stale."""
    patterns = [one for one in normalised("rules", fields, text.path).get("paths", ()) if one[0] != "!"]
    unused = [pattern for pattern in patterns if not _match(files.listing, text, pattern)]
    for pattern in unused:
        anchor = scopes.anchor(pattern)
        once_matched = bool(_match(files.history.removed, text, pattern))
        if unused == patterns or (anchor and once_matched):
            problem = f"`{pattern}` matches no file."
            yield (
                Stale(text.path, text.line_with(pattern), "glob", pattern, problem, is_certain=once_matched),
                [anchor],
            )


def in_text(files: ProjectFiles, text: Text, mention: Mention) -> tuple[Stale, list[str]] | None:
    """Only a glob that starts at a folder and once matched counts. Most others describe a kind of file."""
    pattern, anchor = mention.target, scopes.anchor(mention.target)
    if not anchor or mention.piece.kind == "listing" or ".." in pattern:
        return None
    if anchor.startswith(".") and not texts.is_about_the_project(text.path):
        return None
    starts = [path.removesuffix(anchor) for path in files.listing.ending_in(anchor)]
    if any(files.listing.first_match(start + pattern) for start in starts):
        return None
    words = mention.sentence
    if wording.says_gone(words) or wording.says_optional(words) or wording.says_to_be_made(words):
        return None
    former = _match(files.history.removed, text, pattern)
    if not former or not files.had_line(text, mention.line, former):
        return None
    problem = f"`{mention.written}` no longer matches a file."
    return (Stale(text.path, mention.line, "glob", mention.written, problem), [former])


def _match(listing: Listing, text: Text, pattern: str) -> str:
    starts = (folder for folder in reversed(texts.folders_above(text.path)) if "/." not in f"/{folder}")
    patterns = (f"{start}/{pattern}" if start else pattern for start in starts)
    return next(filter(None, map(listing.first_match, patterns)), "")
