"""Making git ask the gate, for each project of a clone that wants it."""

import os

from everyagent import project
from everyagent.gate import state
from everyagent.gate.git_hooks import hook_scripts, in_place, program, relay
from everyagent.support import files
from everyagent.support.files import stamp


def projects(root: str) -> list[str]:
    """The places in this clone of the projects that wired the hooks."""
    return state.read_lines(state.path(root, "projects"))


def is_wired(root: str) -> bool:
    """Whether git asks the gate, or need not. Git is started only if something changed since `settle`."""
    return is_settled(root) or (project.prefix(root) in projects(root) and _git_asks(root))


def is_settled(root: str) -> bool:
    return project.checkout(root) is None or state.read_lines(state.note(root, "hooks")) == _circumstances(
        root
    )


def settle(root: str) -> None:
    """Notes that the hooks are as the config wants them."""
    state.write_lines(state.note(root, "hooks"), _circumstances(root))


def own_folder(root: str) -> str:
    """A hooks folder that runs the gate and nothing of the repository's."""
    folder = state.path(root, "hooks")
    program.record(root)
    for name in hook_scripts.NAMES:
        state.write(os.path.join(folder, name), hook_scripts.alone(name), executable=True)
    return folder


def install(root: str) -> bool:
    """Says whether git now asks the gate."""
    top = project.checkout(root) or root
    state.write_lines(state.path(root, "projects"), sorted({*projects(root), project.prefix(root)}))
    theirs = [path for path in _hooks_paths(root) if not relay.is_relay(path)]
    # husky sets `core.hooksPath` only at the next `npm install`.
    husky = any(os.path.isdir(os.path.join(folder, ".husky")) for folder in (root, top))
    if theirs or husky or not in_place.is_possible(root):
        in_place.uninstall(root)
        relay.install(root, os.path.join(top, theirs[-1]) if theirs else in_place.folder(root))
    else:
        relay.uninstall(root)
        in_place.install(root)
    return _git_asks(root)


def uninstall(root: str) -> None:
    """The hooks stay while another project of the clone uses them."""
    if others := [place for place in projects(root) if place != project.prefix(root)]:
        state.write_lines(state.path(root, "projects"), others)
        return
    in_place.uninstall(root)
    relay.uninstall(root)
    files.delete(state.path(root, "projects"))


def _git_asks(root: str) -> bool:
    if paths := _hooks_paths(root):
        return all(os.access(os.path.join(paths[-1], name), os.X_OK) for name in hook_scripts.NAMES) and (
            paths[-1] == relay.folder(root)
        )
    return all(in_place.has(root, name) for name in hook_scripts.NAMES)


def _hooks_paths(root: str) -> list[str]:
    """Each stored value of `core.hooksPath`; the last one counts."""
    from everyagent.support import git

    listed = git.run(root, "config", "-z", "--show-scope", "--path", "--get-all", "core.hooksPath", ok=(0, 1))
    fields = git.split(listed)
    return [value for scope, value in zip(fields[::2], fields[1::2], strict=True) if scope != "command"]


def _circumstances(root: str) -> list[str]:
    """Everything that decides which hooks git runs, as far as it can be seen without git."""
    home = os.path.expanduser("~")
    git_configs = [
        os.path.join(os.path.dirname(state.path(root)), "config"),
        os.path.join(project.git_dir(root) or root, "config.worktree"),
        os.environ.get("GIT_CONFIG_GLOBAL") or os.path.join(home, ".gitconfig"),
        os.path.join(os.environ.get("XDG_CONFIG_HOME") or os.path.join(home, ".config"), "git", "config"),
    ]
    folders = [in_place.folder(root), relay.folder(root)]
    hooks = [os.path.join(folder, name) for folder in folders for name in ("", *hook_scripts.NAMES)]
    ours = [os.path.join(root, project.CONFIG), state.path(root, "projects"), hook_scripts.__file__]
    return [ascii(root), stamp([*git_configs, *hooks, *ours]), str(os.path.isdir(f"{root}/.husky"))]
