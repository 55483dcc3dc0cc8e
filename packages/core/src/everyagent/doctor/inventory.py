"""The inventory's notes as findings: the pieces of the setup that some host does not get."""

from collections.abc import Iterable, Iterator

from everyagent.doctor.context import Setup
from everyagent.doctor.finding import Finding, Level
from everyagent.plugins import locations, status
from everyagent.support.errors import UserError
from everyagent.sync.notes import Code, Note, merged

# The level of each note that becomes a finding. `status --inventory` shows the other notes too.
ABOUT_SOURCES: dict[Code, Level] = {
    "link-outside": "problem",
    "invalid-skill": "problem",
    "own-version": "note",
    "twice": "note",
    "not-enforced": "note",
    "unsupported": "note",
    "needs-plugin": "note",
    "only-in-folder": "note",
}
ABOUT_UNSHARED: dict[Code, Level] = {
    "no-main-instructions": "problem",
    "wrong-case": "problem",
    "not-adopted": "note",
    "host-instructions": "note",
    "conflict": "note",
    "nested": "note",
    "unreadable": "note",
}
# These are no findings. The report only lists them, under "Not shared".
ONLY_LISTED: tuple[Code, ...] = (
    "not-portable",
    "not-understood",
    "excluded",
    "unselected-version",
    "ignored-output",
)


def planning_errors(setup: Setup) -> Iterator[Finding]:
    try:
        _ = setup.inventory
    except UserError as error:
        problem = f"Most checks were not made. {error.reason}"
        yield Finding(problem, "Fix that first.", "no-plan", level="not checked")


def undelivered_sources(setup: Setup) -> Iterator[Finding]:
    notes = [note for note in setup.inventory.notes if not _is_settled_by_plugin(note)]
    yield from _as_findings(notes, ABOUT_SOURCES)
    # An unreadable file without a feature is a host's config file, which the check `config` reports.
    about_a_source = [note for note in notes if note.feature and not note.host]
    yield from _as_findings(about_a_source, {"unreadable": "problem"})


def unshared(setup: Setup) -> Iterator[Finding]:
    notes = [note for note in setup.inventory.notes if note.code != "unreadable" or note.host]
    yield from _as_findings(notes, ABOUT_UNSHARED)


def _as_findings(notes: Iterable[Note], levels: dict[Code, Level]) -> Iterator[Finding]:
    for note in merged(note for note in notes if note.code in levels):
        problem = f"{note.text.rstrip('.')}."
        if note.names:
            problem = f"{', '.join(note.names)}: {problem}"
        remedy = note.remedy.replace("--host HOST", f"--host {note.host}")
        yield Finding(
            problem, remedy, note.code, note.host, features=(note.feature,), level=levels[note.code]
        )


def _is_settled_by_plugin(note: Note) -> bool:
    """The plan recommends the plugin without knowing whether it is installed already."""
    if note.code != "needs-plugin":
        return False
    plugins = [plugin for plugin in locations.every() if plugin.host.id == note.host]
    return any(status.of(plugin).state == "current" for plugin in plugins)
