"""Every everyday command and hook in a monorepo with all hosts, and in one ten times its size."""

import json
from collections.abc import Iterator
from pathlib import Path
from uuid import uuid4

from bench import commit, packs, sync
from bench.harness import Bench, Contender, Goal
from bench.sync import skill_files

FACTOR, NOISE = 10, 1.2
PEERS_LIMIT = 45  # seconds
FILES, NESTED, SKILLS, SERVERS, RULES = 10_000, 20, 300, 10, 10
COMMANDS = ("sync --check", "hosts", "mcp list", "status", "doctor", "check", "docs list")


def measure(bench: Bench) -> Iterator[Goal]:
    small, large = (_contenders(bench, _monorepo(bench, size)) for size in (1, FACTOR))
    for pair in zip(small, large, strict=True):
        title = f"{pair[0].name}: the usual size, then {FACTOR} times it"
        usual, larger = bench.compare(
            title, *pair, rounds=1 if pair[0].argv[0] == bench.everyagent else 3, limit=120
        )
        yield Goal("growth in time", larger.seconds / usual.seconds, at_most=FACTOR * NOISE)
        yield Goal("growth in memory", larger.megabytes / usual.megabytes, at_most=FACTOR)
    yield from _beside_peers(bench)


def _beside_peers(bench: Bench) -> Iterator[Goal]:
    """The comparisons of the other suites, at the larger size."""
    code, skills = _code(FACTOR), SKILLS * FACTOR
    pack = bench.repository("pack", skill_files("skills", skills))
    for title, contenders, rounds, factor in (
        ("Commit five files", commit.contenders(bench, commit.Edit(5), code), 3, 2),
        ("Edit one skill and sync five hosts", sync.contenders(bench, skills, SERVERS * FACTOR, code), 1, 10),
        (f"Install {skills} skills", packs.contenders(bench, pack), 1, 2),
    ):
        ours, *peers = bench.compare(
            f"{title}, at {FACTOR} times the size", *contenders, rounds=rounds, limit=PEERS_LIMIT
        )
        fastest = min(peer.seconds for peer in peers)
        yield Goal("times faster than the faster peer", fastest / ours.seconds, at_least=factor)


def _code(size: int) -> dict[str, str]:
    files = {f"packages/p{n % (NESTED * size)}/src/d{n % 7}/f{n}.txt": "" for n in range(FILES * size)}
    return files | {
        f"packages/p{n}/AGENTS.md": f"Package {n} has its own rules.\n" for n in range(NESTED * size)
    }


def _monorepo(bench: Bench, size: int) -> Path:
    files = _code(size) | {"AGENTS.md": "Run the tests.\n", "CLAUDE.md": "Plan first.\n"}
    files |= {
        f".everyagent/rules/r{n}.md": f"---\npaths: [packages/p{n}/**]\n---\nMind.\n"
        for n in range(RULES * size)
    }
    files[".everyagent/config.toml"] = "".join(f'[mcp.s{n}]\ncommand = "sh"\n' for n in range(SERVERS * size))
    root = bench.repository("monorepo", files | skill_files(".agents/skills", SKILLS * size))
    bench.call(root, "sh", "-c", "everyagent init --all && git add -A && git -c gc.auto=0 commit -qnm Start")
    return root


def _contenders(bench: Bench, root: Path) -> Iterator[Contender]:
    def edit(path: str) -> None:
        with open(root / path, "a") as file:
            file.write(f"{uuid4()}\n")

    def stage() -> None:
        edit("notes.txt")
        bench.call(root, "git", "add", "notes.txt")

    for command in COMMANDS:
        yield Contender(command, [bench.everyagent, *command.split()], root, status=None)
    write = {"tool_name": "Write", "tool_input": {"file_path": "packages/p0/src/d0/f0.txt"}}
    for event in ("session-start", "pre-tool", "post-tool", "stop"):
        payload = json.dumps({"cwd": str(root), "session_id": "s"} | write).encode()
        yield Contender(f"hook {event}", ["sh", ".everyagent/hook.sh", "claude", event], root, stdin=payload)
    yield bench.bare_python(root)
    yield Contender("git commit", ["git", "-c", "gc.auto=0", "commit", "-qm", "Note"], root, stage)
    yield Contender("sync", [bench.everyagent, "sync"], root, lambda: edit(".agents/skills/skill-0/SKILL.md"))
    remove, init = ([bench.everyagent, verb, "--all"] for verb in ("remove", "init"))
    yield Contender("remove", remove, root, lambda: bench.call(root, *init))
    yield Contender("init", init, root, lambda: bench.call(root, *remove))
