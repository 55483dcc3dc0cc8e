"""What is remembered between runs never hides a change, and large skills stay out of memory."""

import os
import random
import sys
import time

import pytest

from everyagent.support.files import TICK_NS
from tests.scratch import PROGRAMS

pytestmark = pytest.mark.slow

SKILL = "---\nname: big\ndescription: Has a large file\n---\nRead it.\n"
SOURCE, COPY = ".agents/skills/big/table.csv", ".claude/skills/big/table.csv"
TABLE = "a,b\n" * 5000
STATE = ".git/everyagent"
CACHES = ("hashes.json", "last-check.json", "last-status.json")
PEAK_MEGABYTES = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True, capture_output=True)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss // 1024)
"""


@pytest.fixture
def synced(repo):
    repo.write("AGENTS.md", "Run the tests.\n")
    repo.write(".agents/skills/big/SKILL.md", SKILL)
    repo.write(SOURCE, TABLE)
    repo.run("init", "--host=claude", "--host=codex")
    repo.commit()
    return repo


def let_the_clock_tick():
    time.sleep(2 * TICK_NS / 10**9)


def edit_unnoticeably(repo, path, text):
    """The file keeps its size, its inode and its modification time."""
    before = (repo.root / path).stat()
    repo.write(path, text + repo.read(path)[len(text) :])
    os.utime(repo.root / path, ns=(before.st_atime_ns, before.st_mtime_ns))


def results(repo):
    status = repo.report("status")
    return repo.report("sync", "--check", expect=None), [status[key] for key in ("drift", "setup")]


@pytest.mark.parametrize("edited", [SOURCE, COPY])
def test_an_edit_of_equal_size_and_time_is_seen_and_carried(synced, edited):
    let_the_clock_tick()
    assert results(synced)[0] == {"drift": []}
    assert all(synced.exists(f"{STATE}/{name}") for name in CACHES)
    edit_unnoticeably(synced, edited, "x,y")
    assert [item["path"] for item in results(synced)[0]["drift"]] == [COPY]
    synced.run("sync")
    assert synced.read(SOURCE) == synced.read(COPY) == "x,y" + TABLE[3:]


def test_an_unchanged_project_is_not_planned_again(synced):
    let_the_clock_tick()
    argv = (sys.executable, "-v", "-m", "everyagent", "sync", "--check")
    assert ["features.skills.plan" in synced.call(*argv).stderr for _ in range(2)] == [True, False]


CHANGES = {
    "edit a small source": lambda repo: edit_unnoticeably(
        repo, ".agents/skills/big/SKILL.md", SKILL[:-2] + "!"
    ),
    "add a source": lambda repo: repo.write(".everyagent/rules/new.md", "Mind.\n"),
    "add a personal source": lambda repo: repo.write(".everyagent/rules/own.local.md", "Mine.\n"),
    "add a host's skill": lambda repo: repo.write(".claude/skills/new/SKILL.md", SKILL.replace("big", "new")),
    "delete a copy": lambda repo: (repo.root / COPY).unlink(),
    "make a source executable": lambda repo: (repo.root / SOURCE).chmod(0o755),
    "ignore a source": lambda repo: (
        repo.git("rm", "-q", "--cached", "--ignore-unmatch", SOURCE),
        repo.write(".git/info/exclude", "*.csv\n"),
    ),
    "damage the caches": lambda repo: [
        repo.write(f"{STATE}/{name}", '{"version":1,"kept":{"key":1}}') for name in CACHES
    ],
}


def test_cached_runs_agree_with_uncached_ones(synced):
    for name in random.Random(1).sample(sorted(CHANGES), len(CHANGES)):
        let_the_clock_tick()
        results(synced)
        CHANGES[name](synced)
        cached = results(synced)
        for cache in CACHES:
            (synced.root / STATE / cache).unlink(missing_ok=True)
        assert cached == results(synced), name
        synced.run("sync", "--force")


@pytest.mark.skipif(sys.platform != "linux", reason="The unit of peak memory differs between systems.")
def test_large_skills_are_adopted_and_copied_in_little_memory(repo):
    rng = random.Random(1)
    repo.write(".claude/skills/big/SKILL.md", SKILL)
    for number in range(50):
        repo.write(f".claude/skills/big/{number}.txt", rng.randbytes(16).hex() + " and so on\n" * 200_000)
    for command in (["init", "--host=claude", "--host=codex"], ["sync"]):
        peak = repo.call(sys.executable, "-c", PEAK_MEGABYTES, PROGRAMS / "everyagent", *command).stdout
        assert int(peak) < 100 or (command[0] == "init" and int(peak) < 150)
    assert repo.read(".agents/skills/big/49.txt") == repo.read(".claude/skills/big/49.txt")
    assert not repo.exists(f"{STATE}/journal.d")


def test_a_large_text_that_the_instructions_import_can_be_edited_in_its_copy(synced):
    source, copy = (path.replace("table.csv", "guide.md") for path in (SOURCE, COPY))
    synced.write(source, "Mind the table.\n" * 1000)
    synced.write("AGENTS.md", f"@{source}\n")
    synced.run("sync")
    synced.write(copy, "Mind the chairs.\n" * 3000)
    assert "tokens" in synced.run("sync").stdout and synced.read(source) == synced.read(copy)
