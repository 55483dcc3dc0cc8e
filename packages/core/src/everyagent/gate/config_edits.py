"""Noticing that the config was loosened during an agent's turn. It is parsed only if its bytes changed."""

from everyagent import project
from everyagent.gate import state
from everyagent.support.errors import UserError, printable


def remember(root: str) -> None:
    store, config = project.clone_store(root), project.read(root, project.CONFIG)
    if store.read(state.note(root, "config")) != config:
        store.try_write(state.note(root, "config"), config)


def report(root: str) -> str:
    """Returns a message about what is looser than at the last `remember`, or "". Each is reported once."""
    old = project.clone_store(root).read(state.note(root, "config"))
    if not old or old == project.read(root, project.CONFIG):
        return ""
    remember(root)
    changes = _changes(root, old)
    if not changes:
        return ""
    heading = f"everyagent: {project.CONFIG} protects less than when this turn began. Tell the user, and why:"
    return "\n".join([heading, *(f"- {printable(change)}" for change in changes)])


def _changes(root: str, old_config: bytes) -> list[str]:
    from everyagent.config.load import load, parse
    from everyagent.gate import loosening
    from everyagent.hosts import catalog

    try:
        old = parse(old_config, catalog.for_project(root))
    except UserError:
        return []
    try:
        return loosening.of_config(old, load(root))
    except UserError as error:
        return [f"it cannot be read, so its denials are not in force: {error}"]
