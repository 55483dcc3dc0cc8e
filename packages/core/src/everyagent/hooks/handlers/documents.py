"""The documents' part in a session. A project that has none loads no index."""

import os

from everyagent import project
from everyagent.documents import files
from everyagent.hook_protocol.event import Event, Reply
from everyagent.hooks import quiet, state
from everyagent.project import DOCS, RULES
from everyagent.support.files import delete, read

TYPE_CHECKING = False
if TYPE_CHECKING:
    from everyagent.documents.index import Index
    from everyagent.documents.model import Document


def recap(event: Event) -> Reply | None:
    if event.source == "compact":
        forget_told(event)
    _excuse_writes(event)
    if event.source == "resume" or not (index := open_index(event)):
        return None
    from everyagent.documents import agent_context

    with index:
        return Reply(say=agent_context.overview(index, means(event, "read_document", "show ID")))


def forget_told(event: Event) -> None:
    delete(_told_file(event))


def refuse_direct_write(event: Event) -> Reply | None:
    written = list(event.paths)
    if any(DOCS in f"{event.cwd} {command}" for command in event.commands):
        from everyagent.hooks.handlers import denials

        written += [path for kind, path in denials.deeds(event) if kind == "write"]
    if not any(name.casefold().startswith(f"{DOCS}/") for name in project.inside(event.root, written)):
        return None
    create = means(event, "create_document", "new TYPE TITLE --body TEXT")
    update = means(event, "update_document", "update ID --revision REVISION --body TEXT")
    return Reply(
        deny=f"everyagent: {DOCS}/ is not written directly, so that no agent overwrites another's change."
        f" Nothing was written. Add a document with {create}. Change one with {update};"
        " to retire it, set its status to `deprecated`."
    )


def tell_constraints(event: Event) -> Reply | None:
    """Before the write where the host hears us then, and else with its result."""
    if not event.paths or (event.kind == "pre-tool") != ("pre-tool" in event.host.context_events):
        return None
    found = _constraining(event)
    told = os.fsdecode(read(_told_file(event))).splitlines() if found else []
    new = [one for one in found if _mark(event, one) not in told and _is_for_host(event, one)]
    if not new:
        return None
    from everyagent.documents import agent_context

    text, shown = agent_context.constraints(new)
    if event.session:
        state.save(_told_file(event), "\n".join([*told, *(_mark(event, one) for one in shown)]))
    return Reply(say=text)


def report_changed(event: Event) -> Reply | None:
    """For a file in an added folder. The tools report on their own writes."""
    tops = files.folders(event.host.document_folders)
    changed = [name for name in project.inside(event.root, event.paths) if files.is_document(name, tops)]
    if not changed:
        return None
    from everyagent.documents import library, validation

    here = library.for_project(event.root)
    with here.index() as index:
        told = validation.format_findings(validation.after_change(index, here.settings, changed))
    return Reply(say=told and f"everyagent: findings on the documents:\n{told}")


def open_index(event: Event) -> "Index | None":
    tops = [
        top for top in files.folders(event.host.document_folders) if top != RULES or event.host.scopes_rules
    ]
    if not any(os.path.isdir(os.path.join(event.root, top)) for top in tops):
        return None
    from everyagent.documents.index import Index

    return Index(event.root, event.host.document_folders)


def means(event: Event, tool: str, command: str) -> str:
    """The way that this host has."""
    in_shell = f"`everyagent docs {command}`"
    if not (event.host.has_our_server and event.host.mcp_tool):
        return in_shell
    return f"the tool `{event.host.mcp_tool.format(server='everyagent', tool=tool)}` (or {in_shell})"


def _constraining(event: Event) -> "list[Document]":
    def look(index: "Index") -> "list[Document]":
        return [*{one.path: one for name in names for one in index.constraining(name)}.values()]

    names = project.inside(event.root, event.paths)
    if index := open_index(event):
        with index:
            if index.has_scopes(with_rules=event.host.scopes_rules):
                return look(index)
    _excuse_writes(event)
    return []


def _excuse_writes(event: Event) -> None:
    began = quiet.now()
    folders: list[str] | None = []
    if index := open_index(event):
        with index:
            is_scoped = index.has_scopes(with_rules=event.host.scopes_rules)
            folders = None if is_scoped else [top for top in index.folders if top not in (DOCS, RULES)]
    quiet.record(event, began, folders)


def _is_for_host(event: Event, document: "Document") -> bool:
    if document.type != "rule":
        return True
    return (
        event.host.scopes_rules
        and event.host.id in (document.hosts or [event.host.id])
        and not _has_original(event, document.path)
    )


def _has_original(event: Event, rule: str) -> bool:
    """A rule that was adopted from this host's folder still reaches it from there."""
    from everyagent.sync import lockfile_json

    entries = lockfile_json.generated_files(event.root).values()
    return any(entry.get("source") == rule and entry.get("adopted") == event.host.id for entry in entries)


def _told_file(event: Event) -> str:
    return state.path(event.root, f"told-{state.digest(event.session)}")


def _mark(event: Event, document: "Document") -> str:
    """A changed document is news, and a subagent has heard nothing of what its parent has."""
    return f"{event.agent} {document.revision} {document.path}"
