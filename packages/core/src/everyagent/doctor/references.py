"""Stale references in the texts that agents read, and writing in the new names that git knows."""

from collections.abc import Iterator
from contextlib import closing

from everyagent.config.gate import Reported, as_table
from everyagent.doctor.context import Setup
from everyagent.doctor.finding import Finding
from everyagent.references import find, fix, selection
from everyagent.references.model import Stale
from everyagent.references.project_files import ProjectFiles
from everyagent.support import files, globs
from everyagent.sync.apply import exclusively


def stale(setup: Setup) -> Iterator[Finding]:
    return (finding for finding, _ in _findings(setup))


def rename(setup: Setup, agreed: list[Finding]) -> Iterator[str]:
    questions = {finding.question for finding in agreed}
    references = [reference for finding, reference in _findings(setup) if finding.question in questions]
    with exclusively(setup.disk):
        for one in references:
            old = setup.disk.data(one.path)
            new = fix.with_new_name(old, one)
            if new != old:
                files.write_atomically(setup.disk.locate(one.path), new)
                yield f"{one.path}:{one.line}: Wrote `{one.replacement}`."


def _findings(setup: Setup) -> Iterator[tuple[Finding, Stale]]:
    gate = setup.config.gate
    policy = as_table(gate.references, Reported)
    if policy.mode == "off":
        return
    is_excluded = globs.matcher(gate.exclude + policy.exclude)
    with closing(ProjectFiles(setup.disk)) as project_files:
        paths = selection.text_paths(setup.tree, project_files.listing.files, setup.config)
        found = find.stale_references(project_files, [path for path in paths if not is_excluded(path)])
    for one in found:
        where = f"{one.path}:{one.line}"
        question = f"In {where}, replace `{one.written}` by `{one.replacement}`?" if one.replacement else ""
        finding = Finding(
            f"{where}: {one.problem}",
            one.remedy,
            "stale-reference",
            path=one.path,
            level="problem" if _fails(one) else "note",
            fixable=bool(question),
            question=question,
        )
        yield finding, one


def _fails(reference: Stale) -> bool:
    """A missing path in a sentence may be an example, or a file that the project writes somewhere else."""
    is_in_a_sentence = reference.kind in ("path", "glob") and not reference.replacement
    return reference.is_certain and not is_in_a_sentence
