"""The handlers for the project's documents. In a project that has none, the index is never loaded."""

import os

from everyagent import project
from everyagent.documents import files
from everyagent.hook_protocol.event import Event, Reply
from everyagent.hooks import state
from everyagent.project import DOCS, RULES

TYPE_CHECKING = False
if TYPE_CHECKING:
    from everyagent.documents.index import Index
    from everyagent.documents.model import Document


def show_overview(event: Event) -> Reply | None:
    """Tells a session that starts which documents there are."""
    if event.source == "compact":
        forget_shown(event)
    if event.source == "resume" or not (index := open_index(event)):
        return None
    from everyagent.documents import agent_context

    with index:
        return Reply(message=agent_context.overview(index, how_to_call(event, "read_document", "show ID")))


def forget_shown(event: Event) -> None:
    """After compacting, the model no longer has the constraints that it was shown."""
    state.store(event.root).delete(_shown_file(event))


def refuse_direct_write(event: Event) -> Reply | None:
    """Refuses a write into our documents folder, by a write tool or by a shell command."""
    written = list(event.paths)
    if any(DOCS in f"{event.cwd} {command}" for command in event.commands):
        from everyagent.hooks import actions

        written += [action.target for action in actions.of_event(event) if action.kind == "write"]
    if not any(name.casefold().startswith(f"{DOCS}/") for name in project.inside(event.root, written)):
        return None
    create = how_to_call(event, "create_document", "new TYPE TITLE --body TEXT")
    update = how_to_call(event, "update_document", "update ID --revision REVISION --body TEXT")
    return Reply(
        deny=f"everyagent: {DOCS}/ is not written directly, so that no agent overwrites another's change."
        f" Nothing was written. Add a document with {create}. Change one with {update};"
        " to retire it, set its status to `deprecated`."
    )


def show_constraints(event: Event) -> Reply | None:
    """Shows the documents that apply to the files being written, each once in a session."""
    # They are shown before the write if the host allows that, and otherwise with its result.
    right_event = "pre-tool" if "pre-tool" in event.host.context_events else "post-tool"
    if not event.paths or event.kind != right_event:
        return None
    documents = _constraining(event)
    if not documents:
        return None
    store = state.store(event.root)
    old_keys = os.fsdecode(store.read(_shown_file(event))).splitlines()
    new = [
        each for each in documents if _shown_key(event, each) not in old_keys and _is_for_host(event, each)
    ]
    if not new:
        return None
    from everyagent.documents import agent_context

    text, shown = agent_context.constraints(new)
    if event.session:
        keys = old_keys + [_shown_key(event, document) for document in shown]
        store.try_write(_shown_file(event), "\n".join(keys).encode())
    return Reply(message=text)


def validate_changed(event: Event) -> Reply | None:
    """Validates a document that was written directly. Our own tools validate what they write."""
    folders = files.folders(event.host.document_folders)
    changed = [name for name in project.inside(event.root, event.paths) if files.is_document(name, folders)]
    if not changed:
        return None
    from everyagent.documents import library, validation

    project_library = library.for_project(event.root)
    with project_library.index() as index:
        text = validation.format_findings(validation.after_change(index, project_library.settings, changed))
    return Reply(message=f"everyagent: findings on the documents:\n{text}") if text else None


def open_index(event: Event) -> Index | None:
    """Returns None if the project has no folder of documents that concerns this host."""
    folders = files.folders(event.host.document_folders)
    if not event.host.gets_rules_by_hook:
        folders = [folder for folder in folders if folder != RULES]
    if not any(os.path.isdir(os.path.join(event.root, folder)) for folder in folders):
        return None
    from everyagent.documents.index import Index

    return Index(event.root, event.host.document_folders)


def has_started(event: Event) -> bool:
    """The folder is read each time, so that the first document counts at once."""
    return not event.host.waits_for_first_document or bool(files.scan(event.root, [DOCS]))


def how_to_call(event: Event, tool: str, command: str) -> str:
    """Names our MCP tool if this host has it, and the `everyagent docs` command that does the same."""
    in_shell = f"`everyagent docs {command}`"
    if not (event.host.has_our_server and event.host.mcp_tool and has_started(event)):
        return in_shell
    return f"the tool `{event.host.mcp_tool.format(server='everyagent', tool=tool)}` (or {in_shell})"


def _constraining(event: Event) -> list[Document]:
    """Returns the documents whose `paths` match a file that the event writes."""
    index = open_index(event)
    if not index:
        return []
    names = project.inside(event.root, event.paths)
    with index:
        by_path = {document.path: document for name in names for document in index.constraining(name)}
    return list(by_path.values())


def _is_for_host(event: Event, document: Document) -> bool:
    if document.type != "rule":
        return True
    return (
        event.host.gets_rules_by_hook
        and (not document.hosts or event.host.id in document.hosts)
        and not _has_original(event, document.path)
    )


def _has_original(event: Event, rule: str) -> bool:
    """A rule that was adopted from this host's own folder still reaches the host from there."""
    from everyagent.sync.lockfile import light_reader

    entries = light_reader.generated_files(event.root).values()
    return any(entry.get("source") == rule and entry.get("adopted") == event.host.id for entry in entries)


def _shown_file(event: Event) -> str:
    """This file lists the documents that the session has been shown."""
    return state.session_file(event, "told")


def _shown_key(event: Event, document: Document) -> str:
    """A changed document is shown again, and a subagent has not seen what its parent was shown."""
    return f"{event.agent} {document.revision} {document.path}"
