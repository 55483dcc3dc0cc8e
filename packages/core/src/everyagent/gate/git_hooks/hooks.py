"""Installing and uninstalling the git hooks, either in `.git/hooks` or as a relay folder.

A clone can hold several projects. They share one set of hooks.
"""

import os

from everyagent import project
from everyagent.gate import state
from everyagent.gate.git_hooks import hook_scripts, in_place, program, relay
from everyagent.support import files


def projects(root: str) -> list[str]:
    """Returns the projects of this clone that installed the hooks, as paths from the top of the worktree."""
    return project.clone_store(root).read_lines(state.PROJECTS)


def is_installed(root: str) -> bool:
    """Whether git runs the gate, or has no need to. It starts git only if `is_up_to_date` is false."""
    return is_up_to_date(root) or (project.prefix(root) in projects(root) and _git_runs_gate(root))


def is_up_to_date(root: str) -> bool:
    """Whether nothing that affects the hooks has changed since `mark_up_to_date`."""
    if project.checkout(root) is None:
        return True
    return project.clone_store(root).read_lines(state.note(root, "hooks")) == _fingerprint(root)


def mark_up_to_date(root: str) -> None:
    """Records that the hooks are now as the config wants them."""
    project.clone_store(root).write_lines(state.note(root, "hooks"), _fingerprint(root))


def gate_only_folder(root: str) -> str:
    """Creates a hooks folder that runs the gate and none of the repository's hooks, and returns its path."""
    folder = project.clone_store(root).path(state.GATE_ONLY_HOOKS)
    program.record(root)
    for name in hook_scripts.NAMES:
        script = hook_scripts.gate_only_script(name)
        files.write_if_changed(os.path.join(folder, name), script, executable=True)
    return folder


def install(root: str) -> bool:
    """Installs the hooks, and returns whether git now runs them."""
    top = project.checkout(root) or root
    project.clone_store(root).write_lines(state.PROJECTS, sorted({*projects(root), project.prefix(root)}))
    other_paths = [path for path in _hooks_paths(root) if not relay.is_relay(path)]
    # husky sets `core.hooksPath` only at the next `npm install`.
    uses_husky = any(os.path.isdir(os.path.join(folder, ".husky")) for folder in (root, top))
    if other_paths or uses_husky or not in_place.is_possible(root):
        in_place.uninstall(root)
        relay.install(root, os.path.join(top, other_paths[-1]) if other_paths else in_place.folder(root))
    else:
        relay.uninstall(root)
        in_place.install(root)
    return _git_runs_gate(root)


def uninstall(root: str) -> None:
    """Takes this project off the list, and removes the hooks unless another project still uses them."""
    store = project.clone_store(root)
    if others := [prefix for prefix in projects(root) if prefix != project.prefix(root)]:
        store.write_lines(state.PROJECTS, others)
        return
    in_place.uninstall(root)
    relay.uninstall(root)
    store.delete(state.PROJECTS)


def _git_runs_gate(root: str) -> bool:
    paths = _hooks_paths(root)
    if not paths:
        return all(in_place.is_installed(root, name) for name in hook_scripts.NAMES)
    if paths[-1] != relay.folder(root):
        return False
    return all(os.access(os.path.join(paths[-1], name), os.X_OK) for name in hook_scripts.NAMES)


def _hooks_paths(root: str) -> list[str]:
    """Returns every value of `core.hooksPath` in git's config files. Git uses the last one."""
    from everyagent.support import git

    listed = git.run(root, "config", "-z", "--show-scope", "--path", "--get-all", "core.hooksPath", ok=(0, 1))
    fields = git.split(listed)
    return [value for scope, value in zip(fields[::2], fields[1::2], strict=True) if scope != "command"]


def _fingerprint(root: str) -> list[str]:
    """Covers everything that decides which hooks git runs, as far as it can be seen without starting git."""
    store, home = project.clone_store(root), os.path.expanduser("~")
    git_configs = [
        os.path.join(os.path.dirname(store.folder), "config"),
        os.path.join(project.git_dir(root) or root, "config.worktree"),
        os.environ.get("GIT_CONFIG_GLOBAL") or os.path.join(home, ".gitconfig"),
        os.path.join(os.environ.get("XDG_CONFIG_HOME") or os.path.join(home, ".config"), "git", "config"),
    ]
    folders = [in_place.folder(root), relay.folder(root)]
    hooks = [os.path.join(folder, name) for folder in folders for name in ("", *hook_scripts.NAMES)]
    our_files = [os.path.join(root, project.CONFIG), store.path(state.PROJECTS), hook_scripts.__file__]
    uses_husky = os.path.isdir(os.path.join(root, ".husky"))
    return [ascii(root), files.stamp([*git_configs, *hooks, *our_files]), str(uses_husky)]
