"""Edit one skill, then sync five hosts: beside ruler, rulesync and agentsync, on the same content."""

import json
import os
from collections.abc import Iterator
from pathlib import Path
from uuid import uuid4

import toolbox
from bench.harness import Bench, Contender, Goal
from everyagent.hosts.schema.run import Package

RULER = Package("npm", "@intellectronica/ruler", "0.3.44")
RULESYNC = Package("npm", "rulesync", "17.0.0")
AGENTSYNC = Package("npm", "@dallay/agentsync", "1.45")
GLIBC = Package("conda-forge", "sysroot_linux-64", "2.39")  # agentsync needs a newer one than Debian 12 has.
HOSTS = ("claude", "codex", "opencode", "copilot", "cursor")
INSTRUCTIONS = "# Project\n\n" + "- Run the tests before each commit.\n" * 40
EDITED = "skill-0/SKILL.md"
# Claude Code reads only the first folder, and Codex only the second. The others read one of them too.
DELIVERED = (f".claude/skills/{EDITED}", f".agents/skills/{EDITED}")
SIZES = ((5, 3, 5), (300, 30, 25))  # skills, servers, times faster


def measure(bench: Bench) -> Iterator[Goal]:
    for skills, servers, factor in SIZES:
        title = f"Edit one skill and sync five hosts: {skills} skills of 4 files, {servers} servers"
        linker = _agentsync(bench, skills, servers)
        ours, *peers, _ = bench.compare(title, *contenders(bench, skills, servers, {}), linker, rounds=7)
        fastest = min(peer.seconds for peer in peers)
        yield Goal("times faster than the faster peer that copies", fastest / ours.seconds, at_least=factor)
        yield Goal("peak memory in MB", ours.megabytes, at_most=60)
    yield from _measure_large_files(bench)


def _measure_large_files(bench: Bench) -> Iterator[Goal]:
    syncing = _everyagent(bench, 100, 0, {})
    for number in range(400):
        (syncing.cwd / f".agents/skills/skill-{number % 100}/assets/{number}.bin").write_bytes(
            os.urandom(10**6)
        )
    (ours,) = bench.compare("Sync 400 MB of skills; the peak is that of the first run", syncing, rounds=3)
    yield Goal("peak memory in MB", ours.megabytes, at_most=100)


def contenders(bench: Bench, skills: int, servers: int, others: dict[str, str]) -> list[Contender]:
    """Ours is first. `others` are the repository's other files."""
    return [make(bench, skills, servers, others) for make in (_everyagent, _ruler, _rulesync)]


def skill_files(folder: str, count: int) -> dict[str, str]:
    files = {}
    for name in (f"skill-{number}" for number in range(count)):
        head = f"---\nname: {name}\ndescription: Use for the task {name}\n---\n"
        files[f"{folder}/{name}/SKILL.md"] = head + f"Follow the steps of {name}.\n" * 40
        for extra in ("scripts/run.sh", "references/guide.md", "assets/table.csv"):
            files[f"{folder}/{name}/{extra}"] = f"# {extra} of {name}\n" * 40
    return files


def _server_tables(table: str, count: int) -> str:
    return "".join(f'\n[{table}.server-{n}]\ncommand = "node"\nargs = ["s{n}.js"]\n' for n in range(count))


def _repository(bench: Bench, others: dict[str, str], setup: dict[str, str]) -> Path:
    root = bench.repository("sync", others | setup)
    bench.call(root, "git", "add", "-A")
    return root


def _contender(root: Path, skills: str, *argv: str | Path, name: str = "") -> Contender:
    source = root / skills / EDITED

    def edit() -> None:
        source.write_text(f"{source.read_text()}Edit {uuid4()}\n")

    def delivered(output: str) -> bool:
        last_edit = source.read_text().splitlines()[-1]
        return all(last_edit in (root / copy).read_text() for copy in DELIVERED)

    path = f"{toolbox.node_folder()}{os.pathsep}{os.defpath}"
    return Contender(name or Path(argv[0]).name, argv, root, edit, delivered, env={"PATH": path})


def _everyagent(bench: Bench, skills: int, servers: int, others: dict[str, str]) -> Contender:
    root = _repository(bench, others, {"AGENTS.md": INSTRUCTIONS} | skill_files(".agents/skills", skills))
    bench.call(root, bench.everyagent, "init", *(f"--host={host}" for host in HOSTS))
    with open(root / ".everyagent/config.toml", "a") as config:
        config.write(_server_tables("mcp", servers))
    return _contender(root, ".agents/skills", bench.everyagent, "sync")


def _ruler(bench: Bench, skills: int, servers: int, others: dict[str, str]) -> Contender:
    files = {".ruler/AGENTS.md": INSTRUCTIONS, ".ruler/ruler.toml": _server_tables("mcp_servers", servers)}
    root = _repository(bench, others, files | skill_files(".ruler/skills", skills))
    argv = (toolbox.install(RULER, "ruler"), "apply", "--agents", ",".join(HOSTS), "--local-only")
    return _contender(root, ".ruler/skills", *argv)


def _rulesync(bench: Bench, skills: int, servers: int, others: dict[str, str]) -> Contender:
    declared = {f"server-{n}": {"command": "node", "args": [f"s{n}.js"]} for n in range(servers)}
    files = {
        ".rulesync/rules/overview.md": f"---\nroot: true\n---\n{INSTRUCTIONS}",
        ".rulesync/mcp.jsonc": json.dumps({"mcpServers": declared}),
    }
    root = _repository(bench, others, files | skill_files(".rulesync/skills", skills))
    targets = "claudecode,codexcli,opencode,copilot,cursor"
    argv = (toolbox.install(RULESYNC, "rulesync"), "generate", "-t", targets, "-f", "rules,skills,mcp")
    return _contender(root, ".rulesync/skills", *argv)


def _agentsync(bench: Bench, skills: int, servers: int) -> Contender:
    """It makes symlinks, so an edit needs no work at all. This runs its binary, without the Node launcher."""
    config = 'source_dir = "."\n' + _server_tables("mcp_servers", servers)
    config += "".join(f"\n[agents.{host}]\nenabled = true\n" for host in HOSTS)
    for name, source, link in (
        ("instructions", "AGENTS.md", "CLAUDE.md"),
        ("skills", "skills", ".claude/skills"),
    ):
        config += f'\n[agents.claude.targets.{name}]\ntype = "symlink"\n'
        config += f'source = "{source}"\ndestination = "{link}"\n'
    files = {".agents/AGENTS.md": INSTRUCTIONS, ".agents/agentsync.toml": config}
    root = _repository(bench, {}, files | skill_files(".agents/skills", skills))
    package = toolbox.install(AGENTSYNC, "agentsync").parent.parent
    program = next(package.glob("lib/**/agentsync-linux-x64/bin/agentsync"))
    libraries = toolbox.install_files(GLIBC) / "x86_64-conda-linux-gnu/sysroot/lib64"
    argv = (libraries / "ld-linux-x86-64.so.2", "--library-path", libraries, program, "apply")
    return _contender(root, ".agents/skills", *argv, name="agentsync")
