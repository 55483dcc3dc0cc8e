"""Install a local pack of 300 skills for every host that both tools know, beside npm's `skills`."""

import os
import shutil
from collections.abc import Iterator
from pathlib import Path
from uuid import uuid4

import toolbox
from bench.harness import Bench, Contender, Goal
from bench.sync import skill_files
from everyagent.hosts.schema.run import Package

PEER = Package("npm", "skills", "1.7.4")
# Our name for each host, and the peer's.
HOSTS = {
    "claude": "claude-code",
    "gemini": "gemini-cli",
    "copilot": "github-copilot",
    "qwen": "qwen-code",
} | {name: name for name in ("codex", "opencode", "cursor", "windsurf", "roo", "cline", "pi", "kilo", "zed")}
SKILLS, EDITED = 300, 10


def measure(bench: Bench) -> Iterator[Goal]:
    pack = bench.repository("pack", skill_files("skills", SKILLS))
    installers = contenders(bench, pack)
    ours, theirs = bench.compare(f"Install {SKILLS} skills", *installers, rounds=3)
    yield Goal("times faster than the peer", theirs.seconds / ours.seconds, at_least=2)
    bench.call(pack, *installers[0].argv)
    for edited in (EDITED, SKILLS):
        [rollback] = bench.compare(
            f"Roll back an update of {edited} skills", _rollback(bench, pack, edited), rounds=5
        )
        if edited == EDITED:
            yield Goal("milliseconds", rollback.seconds * 1000, at_most=200)


def contenders(bench: Bench, pack: Path) -> tuple[Contender, Contender]:
    """Returns our installer, and then the peer's."""
    peer = toolbox.install(PEER, "skills")
    return (
        _installer(pack, bench.everyagent, "pack", "add", pack, "--host", ",".join(HOSTS)),
        _installer(pack, peer, "add", pack, "--global", "--yes", "--agent", *HOSTS.values()),
    )


def _installer(pack: Path, *argv: str | Path) -> Contender:
    home, count = pack.with_name(f"home-{Path(argv[0]).name}"), len(os.listdir(pack / "skills"))

    def empty_home() -> None:
        shutil.rmtree(home, ignore_errors=True)
        home.mkdir()

    def installed(output: str) -> bool:
        return all(
            len(list(home.glob(f"{top}/skills/*/SKILL.md"))) == count for top in (".claude", ".agents")
        )

    env = {"HOME": str(home), "PATH": f"{toolbox.node_folder()}{os.pathsep}{os.defpath}", "DO_NOT_TRACK": "1"}
    return Contender(Path(argv[0]).name, argv, pack.parent, empty_home, installed, env=env)


def _rollback(bench: Bench, pack: Path, edited: int) -> Contender:
    def update() -> None:
        for number in range(edited):
            (pack / f"skills/skill-{number}/references/guide.md").write_text(str(uuid4()))
        bench.call(pack, bench.everyagent, "pack", "update")

    return Contender(
        "everyagent", [bench.everyagent, "pack", "rollback"], pack, update, lambda out: "Changed" in out
    )
