"""The user's skill packs."""

from collections.abc import Iterator

from everyagent.doctor.context import Case
from everyagent.doctor.finding import Finding
from everyagent.packs import activation


def damaged(_case: Case) -> Iterator[Finding]:
    remedy = (
        "`everyagent doctor --fix` keeps a backup and restores it; failing that, `everyagent pack update`."
    )
    for fault in activation.verify():
        yield Finding(f"{fault.path}: {fault.problem}.", remedy, path=fault.path or "", fixable=True)


def repair(_case: Case, _findings: list[Finding]) -> Iterator[str]:
    yield from (f"Repaired {fault.path}." for fault in activation.repair())
