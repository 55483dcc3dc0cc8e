"""The throwaway copy of a project. It has the agent setup, but nothing that could run except our hooks."""

import os
import posixpath
import subprocess
from collections.abc import Iterable, Iterator
from pathlib import Path

import msgspec

from everyagent import project
from everyagent.doctor.context import Setup
from everyagent.formats import structured
from everyagent.gate import trust
from everyagent.gate.git_hooks import hooks, program
from everyagent.hooks import clone_files
from everyagent.hosts.schema.host import Host
from everyagent.sync.context import make_context
from everyagent.sync.features.hooks.plan import plan_project_hooks
from everyagent.sync.features.instructions.source import imported_files
from everyagent.sync.paths import INSTRUCTIONS, SKILL_FILE
from everyagent.sync.targets import File, Target
from everyagent.sync.tree.stores import Blob
from everyagent.verify import sanitize_config, sanitize_text
from everyagent.verify.mock_servers import MockServers

_GIT_CONFIG = "[user]\nname = everyagent\nemail = verify@example.invalid\n[init]\ndefaultBranch = main\n"
# The copy only has to show that the gate runs. Its files were changed, so these checks would mislead.
_GATE_CONFIG = {"drift": "off", "formatting": "off", "secrets": "off"}


class ProjectCopier:
    """Reads the project once, and writes a copy for each host.

    `built_in_hosts` leaves out a team's own descriptors, which must not decide what is safe to copy.
    With `as_is`, every file is copied unchanged.
    """

    def __init__(self, setup: Setup, built_in_hosts: list[Host], *, as_is: bool) -> None:
        self._setup = setup
        self._as_is = as_is
        context = make_context(setup.outcome.tree, setup.config, [])
        our_hooks = [part for part in plan_project_hooks(context) if isinstance(part, Target)]
        self._safe = sanitize_config.find_safe_parts(built_in_hosts, our_hooks)

        paths = _with_imports(setup, set(_text_files(setup, built_in_hosts)))
        if as_is:
            paths.update(setup.disk.listing(), self._safe.paths, (target.path for target in our_hooks))
        files = {path: blob for path in paths if (blob := setup.tree.read(path))}
        if not as_is:
            files = {path: Blob(sanitize_text.sanitize(blob.data, path)) for path, blob in files.items()}
        if lockfile := setup.tree.read(project.LOCK):
            files[project.LOCK] = lockfile

        # A symlink stays a symlink, so the content is stored under the path that it leads to.
        self._symlinks = _symlinks(setup, files)
        self._files = {setup.tree.real(path) or path: blob for path, blob in files.items()}
        self._files[project.CONFIG] = Blob(_config(setup, as_is=as_is))
        if not as_is:
            self._files |= _our_scripts(setup, our_hooks)
        self._has_git_hooks = setup.config.has("gate") and hooks.is_installed(setup.root)

    def copy_for(
        self, host: Host, root: Path, home: Path, servers: MockServers, extra: dict[str, str]
    ) -> None:
        """`extra` holds the files that the script reads or commits."""
        files = {path: Blob(text.encode()) for path, text in extra.items()} | self._files
        if not self._as_is:
            for path in self._safe.paths & {*host.config_files, *host.doctor.hook_files}:
                if blob := self._setup.tree.read(path):
                    files[path] = Blob(sanitize_config.sanitize(blob.data, path, self._safe, servers))
        for path, target in self._symlinks.items():
            link = root / path
            link.parent.mkdir(parents=True, exist_ok=True)
            link.symlink_to(os.path.relpath(root / target, link.parent))
        for path, blob in files.items():
            file = root / (self._setup.tree.real(path) or path)
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_bytes(blob.data)
            file.chmod(0o755 if blob.executable else 0o644)
        self._make_repository(root, home)

    def _make_repository(self, root: Path, home: Path) -> None:
        (home / ".gitconfig").write_text(_GIT_CONFIG)
        git(root, home, "init", "--quiet", "--template=")
        git(root, home, "commit", "--quiet", "--allow-empty", "--message=Start")
        program.record(str(root))
        clone_files.write_script(str(root))
        if self._has_git_hooks:
            hooks.install_in_new_repository(str(root))
        if self._as_is:
            team_hooks = self._setup.config.hooks.values()
            trust.grant(str(root), [trust.describe_hook(hook.event, hook.command) for hook in team_hooks])


def git(root: Path, home: Path, *arguments: str) -> str:
    """Runs git without the caller's variables, which could point it at the real repository."""
    env = {"HOME": str(home), "PATH": os.environ.get("PATH", os.defpath), "GIT_CONFIG_NOSYSTEM": "1"}
    return subprocess.check_output(["git", *arguments], cwd=root, env=env, text=True)


def _text_files(setup: Setup, hosts: list[Host]) -> Iterator[str]:
    """Yields the paths of instructions, rules, skills, commands and subagents, whichever host reads them."""
    names = {INSTRUCTIONS, *(name for host in hosts for name in host.instruction_files)}
    for source in {INSTRUCTIONS, *setup.tree.named(INSTRUCTIONS)}:
        yield from (posixpath.join(posixpath.dirname(source), name) for name in names)
    yield from (name for name in os.listdir(setup.root) if name.endswith(".md"))
    places = {
        place.path: place
        for host in hosts
        for place in (*host.rules, *host.skills, *host.commands, *host.agents)
        if not place.key
    }
    for place in places.values():
        yield from setup.files(place)


def _with_imports(setup: Setup, paths: set[str]) -> set[str]:
    may_import = [path for path in paths if not path.endswith(SKILL_FILE)]
    return paths | {imported for path in may_import for imported in imported_files(setup.tree, path)}


def _our_scripts(setup: Setup, our_hooks: list[Target]) -> dict[str, Blob]:
    """Takes our scripts from the plan, because a repository can hold anything under their names.

    A script that is out of date or edited is left out, so that the run shows that it does not work.
    """
    drifted = {*setup.outcome.tree.changes(), *(edit.entry.path for edit in setup.outcome.edits)}
    return {
        target.path: Blob(target.data, target.executable)
        for target in our_hooks
        if isinstance(target, File) and target.path not in drifted
    }


def _symlinks(setup: Setup, paths: Iterable[str]) -> dict[str, str]:
    """Returns the symlinks on the way to these files, with their targets. Some hosts skip a symlink."""
    symlinks = {}
    for path in paths:
        while path:
            folder, name = posixpath.split(path)
            link = posixpath.join(setup.tree.real(folder) or "", name)
            target = setup.tree.real(link)
            if target and target != link:
                symlinks[link] = target
            path = folder
    return symlinks


def _config(setup: Setup, *, as_is: bool) -> bytes:
    """Returns a config with only what our hooks need. The team's hooks stay only with `as_is`."""
    original = msgspec.json.decode(msgspec.json.encode(setup.config))
    hosts = [host.id for host in setup.hosts if host.events and setup.config.has("hooks", host.id)]
    kept_keys = ("without", "hooks") if as_is else ("without",)
    kept = {key: original[key] for key in kept_keys if key in original}
    return structured.write(b"", project.CONFIG, {"hosts": hosts} | kept | {"gate": _GATE_CONFIG})
