"""All that a host loads: at the start, for work on a path, and from a person's own setup."""

import os

from msgspec.structs import replace

from everyagent.config.schema import Config
from everyagent.context import instructions, lists, rules
from everyagent.context.files import Files
from everyagent.context.model import Load, intro, shortened, size_of
from everyagent.documents import agent_context
from everyagent.documents import files as document_files
from everyagent.documents.index import Index
from everyagent.hook_protocol import scoped_rules
from everyagent.hosts.schema.host import Host
from everyagent.project import RULES


def from_files(files: Files, host: Host) -> list[Load]:
    """Returns what the host finds by itself when it is started in the project's root."""
    texts = instructions.in_folder(files, host, "")
    imported = {load.path for load in texts}  # A host may get its rules through an import.
    texts += [load for load in rules.at_start(files, host) if load.path not in imported]
    texts = shortened(texts, host.context.text_limit)
    return [*texts, *intro(host.context.instructions, "instructions", texts), *lists.at_start(files, host)]


def at_start(files: Files, config: Config, host: Host) -> list[Load]:
    return [*from_files(files, host), *_documents_overview(files.tree.root, config, host)]


def for_path(files: Files, config: Config, host: Host, path: str) -> list[Load]:
    """Returns what is added when the agent works on a file, or in a folder."""
    target = f"{path}/*" if files.tree.is_folder(path) else path
    loads = [*rules.for_path(files, host, target), *_constraints(files, config, host, target)]
    when = host.instructions.nested if host.instructions else "never"
    names = target.split("/")[:-1] if when != "never" else []
    for depth in range(len(names)):
        folder = "/".join(names[: depth + 1])
        note = {"at launch": f"only if it is started in {folder}", "by setting": "only with a setting"}.get(
            when
        )
        loads += [
            replace(load, note=note or load.note) for load in instructions.in_folder(files, host, folder)
        ]
    return loads


def at_user_level(home: Files, host_id: str) -> list[Load]:
    """`home` holds the hosts' user-level files."""
    host = home.tree.catalog.find(host_id)
    main = [place.path for place in host.places("instructions") if home.exists(place.path)][:1]
    loads = [load for path in main for load in instructions.of_file(home, host, "instructions", path)]
    loads += [load for load in rules.at_start(home, host) if load.path not in main]
    return [load for load in (*loads, *lists.at_start(home, host)) if load.kind != "host"]


def _documents_overview(root: str, config: Config, host: Host) -> list[Load]:
    folders = [one for one in document_files.folders(config.docs.folders) if one != RULES]
    has_documents = any(os.path.isdir(os.path.join(root, folder)) for folder in folders)
    if not has_documents or not _hook_speaks_at(config, host, "session-start"):
        return []
    with Index(root, config.docs.folders) as index:
        text = agent_context.overview(index, "the tool `read_document` (or `everyagent docs show ID`)")
    return [Load("everyagent", "the list of documents", text, size_of(text))] if text else []


def _constraints(files: Files, config: Config, host: Host, target: str) -> list[Load]:
    """Our hook adds the documents, and on some hosts the rules, that apply to a file which is written."""
    if not _hook_speaks_at(config, host, "pre-tool", "post-tool"):
        return []
    gets_rules = scoped_rules.delivered_by_hook(host, config, files.tree.catalog)
    with Index(files.tree.root, config.docs.folders) as index:
        documents = [
            one
            for one in index.constraining(target)
            if one.type != "rule" or (gets_rules and host.id in (one.hosts or (host.id,)))
        ]
    texts = {one.path: one.body[: agent_context.MAX_BODY] for one in agent_context.constraints(documents)[1]}
    return [
        Load("everyagent", path, text, size_of(text), note="when it writes there")
        for path, text in texts.items()
    ]


def _hook_speaks_at(config: Config, host: Host, *events: str) -> bool:
    is_on = host.id in config.hosts and config.has("docs", host.id) and config.has("hooks", host.id)
    return bool(is_on and host.events and {*events} & {*host.events.context_events})
