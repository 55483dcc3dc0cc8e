"""The config's `[gate]` table. A check is set by a bare mode, or by a table where it needs more."""

import re
from typing import Annotated, Literal, cast

from msgspec import Meta

from everyagent.support.record import Record

Mode = Literal["block", "report", "off"]
JunkMode = Annotated[
    Literal["block", "auto", "report", "off"],
    Meta(description='"auto" blocks what is never wanted, and reports the rest.'),
]
Excluded = Annotated[tuple[str, ...], Meta(description="Globs of paths to leave out.")]
Seconds = Annotated[float, Meta(gt=0, le=86400, description="Seconds until it counts as not checked.")]


CHECKS = (
    "secrets",
    "conflicts",
    "oversized",
    "junk",
    "invisible",
    "drift",
    "documents",
    "attribution",
    "formatting",
    "shortcuts",
    "references",
    "context",
)


class Check(Record, frozen=True):
    mode: Mode = "block"
    exclude: Excluded = ()


class Secrets(Check, frozen=True):
    accept: Annotated[
        tuple[str, ...], Meta(description="Findings to let through, as a refusal names them.")
    ] = ()


class Oversized(Check, frozen=True):
    max_kb: Annotated[int, Meta(gt=0, description="The largest file that passes.")] = 1024


class Junk(Check, frozen=True):
    mode: JunkMode = "auto"  # type: ignore[assignment]
    files: Annotated[tuple[str, ...], Meta(description="More globs of junk.")] = ()


class Attribution(Record, frozen=True):
    mode: Mode = "block"
    allow: Annotated[
        tuple[str, ...], Meta(description="Agents that may be named, and trailers that may name any.")
    ] = ()
    names: Annotated[
        tuple[Annotated[str, Meta(min_length=1)], ...], Meta(description="More machines' names.")
    ] = ()


class Formatting(Check, frozen=True):
    mode: Mode = "report"


class Reported(Check, frozen=True):
    mode: Mode = "report"


class Budget(Reported, frozen=True):
    max_tokens: Annotated[
        int, Meta(ge=0, description="The most that a host may load at its start; 0 for any.")
    ] = 0


class ShortcutPattern(Record, frozen=True):
    """A kind of shortcut of the team's own."""

    match: Annotated[str, Meta(min_length=1, description="A regular expression for the added text.")]
    files: Annotated[tuple[str, ...], Meta(description="Globs of the files to search; else all.")] = ()
    advice: Annotated[str, Meta(description="What the finding says.")] = "The team does not want this."

    def __post_init__(self) -> None:
        try:
            re.compile(self.match)
        except (re.error, OverflowError) as error:
            raise ValueError(f"`match` is not a regular expression ({error})") from None


class Shortcuts(Check, frozen=True):
    block: Annotated[tuple[str, ...], Meta(description="The kinds that block. The others are reported.")] = (
        "rest-unchanged",
        "always-true",
        "focused-test",
        "file-suppression",
        "broken-config",
    )
    allow: Annotated[tuple[str, ...], Meta(description="The kinds that are not looked for.")] = ()
    patterns: dict[str, ShortcutPattern] = {}


class Formatter(Record, frozen=True):
    """Reads a file's text on stdin and prints it formatted. With no `configured_by` it always applies."""

    run: Annotated[tuple[str, ...], Meta(min_length=1, description="The program and its arguments.")]
    suffixes: Annotated[tuple[str, ...], Meta(description="The endings of the files that it formats.")]
    configured_by: Annotated[
        dict[str, tuple[str, ...]], Meta(description="The files that show it to be in use.")
    ] = {}
    timeout: Seconds = 30


class Command(Check, frozen=True, kw_only=True):
    """One of the project's own checks."""

    run: Annotated[str, Meta(min_length=1, description="A shell command that must succeed.")]
    files: Annotated[
        tuple[str, ...], Meta(description="It runs only if a file matches one of these globs.")
    ] = ()
    timeout: Seconds = 60


class Gate(Record, frozen=True):
    """The commit gate. Each check takes a bare mode here, or a table of its own."""

    exclude: Excluded = ()
    secrets: Mode | Secrets = Secrets()
    conflicts: Mode | Check = Check()
    oversized: Mode | Oversized = Oversized()
    junk: JunkMode | Junk = Junk()
    invisible: Mode | Check = Check()
    drift: Mode | Check = Check()
    documents: Mode | Check = Check()
    attribution: Mode | Attribution = Attribution()
    formatting: Mode | Formatting = Formatting()
    shortcuts: Mode | Shortcuts = Shortcuts()
    references: Mode | Reported = Reported()
    context: Mode | Budget = Budget()
    formatters: dict[str, Formatter] = {}
    commands: dict[str, Command] = {}

    def table(self, check: str) -> Check | Attribution:
        """Returns the settings of one of CHECKS."""
        default: Check | Attribution = getattr(Gate(), check)
        return as_table(getattr(self, check), type(default))

    def refuses_attribution_by(self, host_id: str) -> bool:
        """Whether the trailer that this host adds by itself, which is `Co-authored-by`, is a finding."""
        policy = as_table(self.attribution, Attribution)
        return policy.mode != "off" and not {host_id, "co-authored-by"} & {*map(str.lower, policy.allow)}


def as_table[T: Check | Attribution](setting: JunkMode | T, kind: type[T]) -> T:
    return kind(mode=cast(Mode, setting)) if isinstance(setting, str) else setting
