"""The parts of the launcher that are not committed. They are in git's folder, which no clone can fill.

The first line of the script and of a list of words says what it was made from, so a hook can tell cheaply
that it is still right.
"""

import os
import sys

from everyagent import project
from everyagent.hook_protocol.precheck import CLONE_SCRIPT, WORDS_FOLDER
from everyagent.hooks import settings_cache, state
from everyagent.support import files
from everyagent.support.state import Store


def has_script(root: str) -> bool:
    return project.clone_store(root).exists(CLONE_SCRIPT)


def write_script(root: str) -> None:
    """Makes the launchers of this clone start the installation that is running now."""
    from everyagent.hook_protocol import scripts

    if not project.checkout(root):
        return
    store, data = project.clone_store(root), _made_from() + os.fsencode(scripts.clone_script(this_program()))
    if store.read(CLONE_SCRIPT) != data:
        store.try_write(CLONE_SCRIPT, data)


def this_program() -> str:
    """Returns sh that starts this installation."""
    import shlex

    from everyagent.gate.git_hooks import program

    return shlex.join([sys.executable.replace(os.sep, "/"), "-IS", "-c", program.boot_code()])


def refresh_script(root: str) -> None:
    """Writes the script in a fresh clone, and after everyagent has been upgraded or moved."""
    if project.checkout(root) and not project.clone_store(root).read(CLONE_SCRIPT).startswith(_made_from()):
        write_script(root)


def refresh_words(root: str, host_id: str) -> None:
    """Updates the host's trigger words. The launcher uses them while they are newer than the config."""
    if not (git_dir := project.git_dir(root)):
        return
    store = Store(os.path.join(git_dir, "everyagent", WORDS_FOLDER, project.prefix(root)))
    name, config = f"{host_id}.txt", os.path.join(root, project.CONFIG)
    first_line = _made_from(files.stamp([config], strict=True))
    if not store.read(name).startswith(first_line):
        store.try_write(name, first_line + _words(root, host_id).encode())
    try:
        # Some shells compare whole seconds, and would take a list from the config's second for an old one.
        if os.path.getmtime(store.path(name)) < os.path.getmtime(config) + 1:
            os.utime(store.path(name))
    except OSError:
        return


def write_shim(root: str, host_id: str) -> str:
    """Writes the JavaScript plugin that the project's committed loader imports, and returns its URL."""
    from pathlib import Path
    from tempfile import mkdtemp

    name, data = f"{host_id}.mjs", _shim(root, host_id).encode()
    path = state.store(root).path(name)
    try:
        files.write_if_changed(path, data)
    except OSError:  # The checkout is read-only.
        path = os.path.join(mkdtemp(prefix="everyagent-"), name)
        files.write_atomically(path, data)
    return Path(path).as_uri()


def _made_from(*more: str) -> bytes:
    """This module's own file stands for the release."""
    return f"# {[sys.executable, files.stamp([__file__]), *more]!a}\n".encode()


def _words(root: str, host_id: str) -> str:
    """A host that borrows these hooks calls the launcher under this host's name, so its words count too."""
    from everyagent.hook_protocol import subscriptions
    from everyagent.hosts import catalog

    config, _ = settings_cache.config_or_default(root)
    words: set[tuple[str, str]] = set()
    for host in catalog.every():
        if host.events and host_id in (host.id, host.events.uses_hooks_of):
            words |= subscriptions.trigger_words(host.id, host.events, config)
    return "".join(f"{kind}:{word}\n" for kind, word in sorted(words))


def _shim(root: str, host_id: str) -> str:
    from everyagent.hook_protocol import launcher, scripts, subscriptions
    from everyagent.hosts import catalog
    from everyagent.support.errors import UserError

    events = catalog.find(host_id).events
    if not events or not events.shim:
        raise UserError(f"{host_id} loads no JavaScript plugin.")
    config, _ = settings_cache.config_or_default(root)
    needed = subscriptions.for_features(events, subscriptions.features_of(host_id, config))
    needed = subscriptions.for_config(host_id, events, config, needed)
    commands = launcher.commands(project.prefix(root), host_id, events, launcher.ANY_EVENT)
    return scripts.shim(events, needed, commands, root)
