"""The report of `context` for one host."""

from everyagent.config.gate import Budget, as_table
from everyagent.config.schema import Config
from everyagent.context import instructions, loads, repeats, unused
from everyagent.context.files import Files
from everyagent.context.model import Kind, Load, tokens, total
from everyagent.context.repeats import Repeat
from everyagent.context.unused import Unused
from everyagent.hosts.schema.host import Host
from everyagent.sessions.history.usage import Usage
from everyagent.support.record import Record
from everyagent.sync.lockfile import light_reader
from everyagent.sync.paths import INSTRUCTIONS


class Row(Record, frozen=True, omit_defaults=False):
    kind: Kind
    name: str
    path: str
    source: str  # The file to edit, if `path` is a copy.
    bytes: int
    tokens: int
    note: str


class Section(Record, frozen=True):
    bytes: int
    tokens: int
    sources: list[Row]  # The largest first.


class Limit(Record, frozen=True):
    of: str
    used: int
    limit: int
    unit: str


class HostReport(Record, frozen=True, omit_defaults=False):
    host: str
    measured: bool  # Whether the sizes were compared with the real program.
    start: Section
    path: Section | None
    limits: list[Limit]
    twice: list[Repeat]
    unused: Unused | None


def for_host(
    files: Files, config: Config, host: Host, path: str | None, extra: list[Load], usage: Usage | None
) -> HostReport:
    """`extra` is what the user asked to add to the start: their own setup, and the servers' tools."""
    in_project = loads.at_start(files, config, host)
    names = {(load.kind, load.name) for load in in_project if load.name}
    start = [*in_project, *(load for load in extra if (load.kind, load.name) not in names)]
    added = loads.for_path(files, config, host, path) if path else []
    sources = {
        file: entry.get("source", "") for file, entry in light_reader.generated_files(files.tree.root).items()
    }
    return HostReport(
        host.id,
        measured=bool(host.run),
        start=_section(start, sources),
        path=_section(added, sources) if path else None,
        limits=_limits(files, config, host, start),
        twice=repeats.find([*start, *added]),
        unused=unused.find(start, usage, host.id) if usage else None,
    )


def _section(found: list[Load], sources: dict[str, str]) -> Section:
    rows = [
        Row(
            load.kind,
            load.name,
            load.path,
            sources.get(load.path, ""),
            load.size,
            tokens(load.size),
            load.note,
        )
        for load in sorted(found, key=lambda load: (-load.size, load.path))
    ]
    return Section(total(found), tokens(total(found)), rows)


def _limits(files: Files, config: Config, host: Host, start: list[Load]) -> list[Limit]:
    limits = []
    if budget := as_table(config.gate.context, Budget).max_tokens:
        used = tokens(total(loads.at_start(Files(files.tree), config, host)))
        limits.append(Limit("the team's budget", used, budget, "tokens"))
    if (spec := host.doctor.size_limit) and (size := instructions.size_limit(files, host)):
        used = len(files.tree.data(INSTRUCTIONS) if spec.unit == "bytes" else files.text(INSTRUCTIONS))
        limits.append(Limit(f"its limit for {INSTRUCTIONS}", used, size, spec.unit))
    if size := host.context.text_limit:
        used = total(load for load in start if load.kind in ("instructions", "import", "rule"))
        limits.append(Limit("its limit for instructions and rules", used, size, "bytes"))
    if size := host.context.skill_list_limit:
        used = total(load for load in start if load.kind in ("skill", "command"))
        limits.append(Limit("its limit for the list of skills", used, size, "bytes"))
    return [limit for limit in limits if limit.used]
