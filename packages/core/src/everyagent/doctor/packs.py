"""The user's skill packs."""

from collections.abc import Iterator

from everyagent.doctor.context import Setup
from everyagent.doctor.finding import Finding
from everyagent.packs import activation


def damaged(_setup: Setup) -> Iterator[Finding]:
    remedy = (
        "`everyagent doctor --fix` keeps a backup and restores it; failing that, `everyagent pack update`."
    )
    for fault in activation.verify():
        yield Finding(f"{fault.path}: {fault.problem}.", remedy, path=fault.path or "", fixable=True)


def repair(_setup: Setup, _findings: list[Finding]) -> Iterator[str]:
    yield from (f"Repaired {fault.path}." for fault in activation.repair())
