"""The throwaway copy of a project: its agent setup, with nothing in it that could run but ours."""

import os
import posixpath
import subprocess
from collections.abc import Iterator
from pathlib import Path

import msgspec

from everyagent import project
from everyagent.doctor.context import Setup
from everyagent.formats import structured
from everyagent.gate import trust
from everyagent.gate.git_hooks import hooks, in_place, program
from everyagent.hosts.schema.host import Host
from everyagent.sync.context import make_context
from everyagent.sync.features.hooks.plan import plan_project_hooks
from everyagent.sync.features.instructions.source import imported_files
from everyagent.sync.paths import INSTRUCTIONS, SKILL_FILE
from everyagent.sync.targets import File, Target
from everyagent.sync.tree.stores import Blob
from everyagent.verify import sanitize_config, sanitize_text
from everyagent.verify.mock_servers import StandIns

_GIT_CONFIG = "[user]\nname = everyagent\nemail = verify@example.invalid\n[init]\ndefaultBranch = main\n"
# The copy shows whether the gate is asked. It is not the project, so it is not held to the project's policy.
_GATE = dict.fromkeys(("drift", "formatting", "secrets"), "off")


class Original:
    """What each host's copy is made from. `known` are the hosts as we describe them, not as a team does."""

    def __init__(self, setup: Setup, known: list[Host], as_is: bool) -> None:
        self.setup, self.as_is = setup, as_is
        context = make_context(setup.outcome.tree, setup.config, [])
        ours = [part for part in plan_project_hooks(context) if isinstance(part, Target)]
        self.allowed = sanitize_config.harmless(known, ours)
        paths = {project.LOCK, *_with_imports(setup, {*_texts(setup, known)})}
        paths |= (
            {*setup.disk.listing(), *self.allowed.paths, *(part.path for part in ours)} if as_is else set()
        )
        self.files = {path: blob for path in paths if (blob := setup.tree.read(path))}
        for path in () if as_is else self.files.keys() - {project.LOCK}:
            self.files[path] = Blob(sanitize_text.text(self.files[path].data, path))
        self.links = _links(setup, list(self.files))
        # What a link leads to is written under its own name, and the link is made again.
        self.files = {setup.tree.real(path) or path: blob for path, blob in self.files.items()}
        self.files |= {project.CONFIG: Blob(_config(setup, as_is))}
        if not as_is:  # our scripts come from the plan, since anybody can put anything under their names
            stale = {*setup.outcome.tree.changes(), *(edit.entry.path for edit in setup.outcome.edits)}
            scripts = (part for part in ours if isinstance(part, File) and part.path not in stale)
            self.files |= {part.path: Blob(part.data, part.executable) for part in scripts}
        self.is_wired = setup.config.has("gate") and hooks.is_installed(setup.root)

    def copy_for(self, host: Host, root: Path, home: Path, standins: StandIns, props: dict[str, str]) -> None:
        """`props` are further files, for the script to read and commit."""
        files = {path: Blob(text.encode()) for path, text in props.items()} | self.files
        its_configs = self.allowed.paths & {*host.config_files, *host.doctor.hook_files}
        for path in () if self.as_is else its_configs:
            if blob := self.setup.tree.read(path):
                files[path] = Blob(sanitize_config.defused(blob.data, path, self.allowed, standins))
        for path, target in self.links.items():
            (root / path).parent.mkdir(parents=True, exist_ok=True)
            (root / path).symlink_to(os.path.relpath(root / target, (root / path).parent))
        for path, blob in files.items():
            file = root / (self.setup.tree.real(path) or path)
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_bytes(blob.data)
            file.chmod(0o755 if blob.executable else 0o644)
        self._make_repository(root, home)

    def _make_repository(self, root: Path, home: Path) -> None:
        (home / ".gitconfig").write_text(_GIT_CONFIG)
        git(root, home, "init", "--quiet", "--template=")
        git(root, home, "commit", "--quiet", "--allow-empty", "--message=Start")
        program.record(str(root))
        if self.is_wired:
            in_place.install(str(root))
        if self.as_is:
            trust.grant(
                str(root), [trust.describe_hook(h.event, h.command) for h in self.setup.config.hooks.values()]
            )


def git(root: Path, home: Path, *arguments: str) -> str:
    """With none of the caller's variables, which could point it at the real repository."""
    env = {"HOME": str(home), "PATH": os.environ.get("PATH", os.defpath), "GIT_CONFIG_NOSYSTEM": "1"}
    return subprocess.check_output(["git", *arguments], cwd=root, env=env, text=True)


def _texts(setup: Setup, known: list[Host]) -> Iterator[str]:
    """Instructions, rules, skills, commands and subagents, whichever host they are for."""
    names = {INSTRUCTIONS, *(name for host in known for name in host.instruction_files)}
    for source in {INSTRUCTIONS, *setup.tree.named(INSTRUCTIONS)}:
        yield from (posixpath.join(posixpath.dirname(source), name) for name in names)
    yield from (name for name in os.listdir(setup.root) if name.endswith(".md"))
    places = {p.path: p for h in known for p in (*h.rules, *h.skills, *h.commands, *h.agents) if not p.key}
    yield from (path for place in places.values() for path in setup.files(place))


def _with_imports(setup: Setup, paths: set[str]) -> set[str]:
    markdown = [path for path in paths if not path.endswith(SKILL_FILE)]
    return paths | {imported for path in markdown for imported in imported_files(setup.tree, path)}


def _links(setup: Setup, paths: list[str]) -> dict[str, str]:
    """The symlinks on the way to these files, each with what it leads to. Hosts treat them differently."""
    links = {}
    for path in paths:
        while path:
            folder, name = posixpath.split(path)
            link = posixpath.join(setup.tree.real(folder) or "", name)
            if (target := setup.tree.real(link)) and target != link:
                links[link] = target
            path = folder
    return links


def _config(setup: Setup, as_is: bool) -> bytes:
    config = msgspec.json.decode(msgspec.json.encode(setup.config))
    hosts = [host.id for host in setup.hosts if host.events and setup.config.has("hooks", host.id)]
    kept = {key: config[key] for key in ("without", *["hooks"] * as_is) if key in config}
    return structured.write(b"", project.CONFIG, {"hosts": hosts} | kept | {"gate": _GATE})
