"""If two branches' sources merge, our files merge too, with plain git."""

import os
import random

import pytest

from tests.sync import init, replace, skill

pytestmark = pytest.mark.slow

SEEDS = range(int(os.environ.get("MERGE_SEEDS", "6")))
LINES = "\n\n".join(f"Line {number}." for number in range(6))
# Where a team edits each kind of piece. Those in a host's folder were there before `init`.
PLACES = [
    ".agents/skills/s{}/SKILL.md",
    ".everyagent/commands/c{}.md",
    ".everyagent/rules/r{}.md",
    ".cursor/commands/own{}.md",
    ".claude/agents/agent{}.md",
]
GATHERS_MANY_SOURCES = {".codex/config.toml"}


def write(repo, place, number):
    name = place.format(number).removesuffix("/SKILL.md").removesuffix(".md").rpartition("/")[2]
    repo.write(place.format(number), skill(name, LINES))


def change_something(repo, rng, branch, step):
    place, action = rng.choice(PLACES), rng.choice(["add", "edit", "edit", "delete"])
    # Each branch has its own lines and its own piece to delete, so the sources always merge.
    if action == "add":
        write(repo, place, f"0{step}{branch}")
    elif action == "edit":
        replace(repo, place.format(0), f"Line {branch * 4}", f"Line {branch * 4} edited")
    elif not place.startswith((".cursor", ".claude")):
        (repo.root / place.format(branch + 1)).unlink(missing_ok=True)


@pytest.mark.parametrize("seed", SEEDS)
def test_random_pairs_of_branches(repo, seed):
    rng = random.Random(seed)
    for place in PLACES:
        for number in range(3):
            write(repo, place, number)
    init(repo, "claude", "codex", "cursor", "gemini")
    repo.commit()
    for branch in (0, 1):
        repo.git("checkout", "-qb", f"b{branch}", "main")
        for step in range(4):
            change_something(repo, rng, branch, step)
        repo.run("sync")
        repo.commit()
    server = repo.clone("--branch=b1")  # As under a merge button, nothing of ours has run here.
    server.git("merge", "--no-edit", "origin/b0", expect=None)
    conflicts = set(server.git("diff", "--name-only", "--diff-filter=U").split())
    assert conflicts <= GATHERS_MANY_SOURCES
    if conflicts:
        server.run("sync")
        server.commit()
    server.run("sync", "--check")
    sources = server.git("ls-files", ".everyagent/rules").split()
    assert server.read(".codex/config.toml").count("## Rule: ") == len(sources)
