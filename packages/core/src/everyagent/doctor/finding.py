"""What `doctor` and `verify` report."""

from collections.abc import Callable, Iterable, Iterator
from typing import Literal

from msgspec.structs import replace

from everyagent.doctor.context import Setup
from everyagent.hosts.schema.host import Host
from everyagent.support.errors import UserError
from everyagent.support.record import Record
from everyagent.sync import notes

# Each kind of finding has one code. Unlike the sentences, it stays the same from release to release.
DoctorCode = Literal[
    "check-failed",
    "no-plan",
    # Config files and generated files.
    "config-conflict",
    "config-unparsable",
    "strict-json",
    "edited-copy",
    "out-of-date",
    # The user's own setup.
    "personal-drift",
    "plugin-stale",
    "pack-damaged",
    "pack-store-damaged",
    # The gate.
    "no-repository",
    "gate-not-installed",
    "gate-needs-line",
    "gate-python-missing",
    "gate-bypassed",
    "command-untrusted",
    "overruled",
    "unknown-skip",
    # What a host waits for the user to approve.
    "folder-untrusted",
    "hook-untrusted",
    "subagent-untrusted",
    "server-unapproved",
    # The host's release and settings.
    "host-too-old",
    "wrong-setting",
    "signs-commits",
    "user-setting-replaced",
    "lost-in-subfolder",
    "ignored-file",
    "ignored-key",
    "listed-plugin-missing",
    "listed-plugin-twice",
    # Instructions.
    "hidden",
    "setting-repeats-instructions",
    "instructions-garbled",
    "instructions-cut",
    "instructions-rejected",
    "import-lost",
    "stale-reference",
    "over-budget",
    # Rules, skills, commands and subagents.
    "rule-repeats-instructions",
    "rule-clash",
    "skill-twice",
    "skill-clash",
    "skill-ambiguous",
    "command-clash",
    "subagent-invalid",
    # MCP servers.
    "server-variable-unset",
    "server-program-missing",
    "server-secret-withheld",
    "server-declined",
    "server-file-dropped",
    "server-file-hidden",
    "server-variable-literal",
    "server-misread",
    # Hooks.
    "hook-program-missing",
    "hook-event-skipped",
    "hook-twice",
    "hook-misread",
    "hook-file-hidden",
]
VerifyCode = Literal[
    "not-arrived",
    "arrived-cut",
    "arrived-twice",
    "arrived-unexpanded",
    "commit-let-through",
    "host-timed-out",
    "host-failed",
]
Code = DoctorCode | VerifyCode | notes.Code

# A "problem" is a real loss: something that is meant for a host, and that the host could take, does not
# reach it. A "note" is anything else that is worth knowing, and does not make the command fail.
Level = Literal["problem", "not checked", "note"]


class Finding(Record, frozen=True, omit_defaults=False):
    """One entry of the report.

    This is not `support.finding.Finding`, which points at a line in a commit or a file and holds one
    sentence. This one is about a host, and keeps the remedy apart, so that `verify` can attach it to what
    it saw and `--fix` can act on it. The two also have different fields and levels in the manual's JSON.
    """

    problem: str
    remedy: str
    code: Code
    host: str = ""
    path: str = ""
    features: tuple[str, ...] = ()  # The features that are affected.
    level: Level = "problem"
    fixable: bool = False  # Whether `doctor --fix` fixes it.
    question: str = ""  # What `--fix` must ask the user first.
    check: str = ""  # The name of the check, which `checks.run` fills in.


def any_failing(findings: Iterable[Finding]) -> bool:
    return any(finding.level != "note" for finding in findings)


def report_errors(findings: Iterable[Finding]) -> Iterator[Finding]:
    """Passes on what a check's generator yields. If it raises an error, that becomes one more finding."""
    try:
        yield from findings
    except (UserError, OSError) as error:
        reason = error.reason if isinstance(error, UserError) else str(error)
        remedy = "Fix that, then run `everyagent doctor` again."
        yield Finding(reason, remedy, "check-failed", level="not checked")


HostCheck = Callable[[Setup, Host], Iterator[Finding]]


def for_host(check: HostCheck, setup: Setup, host: Host) -> Iterator[Finding]:
    """Runs a check for one host, and puts the host's id into its findings."""
    for finding in report_errors(check(setup, host)):
        yield replace(finding, host=host.id)
