"""How a translation can turn out."""

from everyagent.formats.frontmatter import Document
from everyagent.formats.structured import Table
from everyagent.support.record import Record


class Untranslatable(Exception):
    """It cannot be said in the other dialect without changing its meaning. The message says why."""


class Rendering(Record, frozen=True):
    fields: Table
    body: str = ""
    losses: tuple[str, ...] = ()


class Reading(Record, frozen=True):
    """A host's file in our terms, with the keys that have no meaning elsewhere."""

    document: Document
    native: Table
