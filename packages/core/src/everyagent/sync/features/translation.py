"""The results of translating between our format and a host's dialect."""

from everyagent.formats.frontmatter import Document
from everyagent.formats.structured import Table
from everyagent.support.record import Record


class Untranslatable(Exception):
    """It cannot be written in the other dialect without changing its meaning. The message says why."""


class HostForm(Record, frozen=True):
    """A source, translated to one host's dialect."""

    fields: Table
    body: str = ""
    losses: tuple[str, ...] = ()  # One sentence for each thing that works differently on this host.


class SourceForm(Record, frozen=True):
    """A host's file, translated to our format."""

    document: Document
    native: Table  # The keys that mean nothing to other hosts.
