"""What `doctor` finds."""

from collections.abc import Callable, Iterable, Iterator
from typing import Literal

from msgspec.structs import replace

from everyagent.doctor.context import Setup
from everyagent.hosts.schema.host import Host
from everyagent.support.errors import UserError
from everyagent.support.record import Record


class Finding(Record, frozen=True, omit_defaults=False):
    problem: str
    remedy: str
    host: str = ""
    path: str = ""
    features: tuple[str, ...] = ()  # those that suffer
    # A note holds only in some circumstances, or has no remedy short of a redesign; it fails nothing.
    level: Literal["problem", "not checked", "note"] = "problem"
    fixable: bool = False
    question: str = ""  # what `--fix` must ask first
    code: str = ""  # stays the same from release to release, unlike the sentences
    check: str = ""  # filled in from the list of checks


def fails(findings: Iterable[Finding]) -> bool:
    return any(finding.level != "note" for finding in findings)


def tried(find: Callable[..., Iterable[Finding]], *arguments: object) -> Iterator[Finding]:
    """What a check finds, or that it could not be made."""
    try:
        yield from find(*arguments)
    except (UserError, OSError) as error:
        yield Finding(reason_of(error), "Mend that, then run `everyagent doctor` again.", level="not checked")


def for_host(find: Callable[[Setup, Host], Iterable[Finding]], setup: Setup, host: Host) -> list[Finding]:
    return [replace(finding, host=host.id) for finding in tried(find, setup, host)]


def reason_of(error: Exception) -> str:
    return str(error).removesuffix(" Nothing was changed.")
