"""Checkouts in which the disk, the index and the commit differ: filters, `git add -N`, sparse checkouts."""

import shutil

import pytest

pytestmark = pytest.mark.slow

SKILL = "---\nname: {0}\ndescription: Does {0}\n---\nDo it.\n"
PICTURE = b"\x89PNG\r\n\x1a\n\0\0pixels"
ROT13 = "tr a-zA-Z n-za-mN-ZA-M"


@pytest.fixture
def team(repo):
    repo.write("AGENTS.md", "Use pnpm.\n")
    repo.write("src/main.py", "")
    repo.write(".agents/skills/ship/SKILL.md", SKILL.format("ship"))
    repo.write(".agents/skills/ship/run.sh", "#!/bin/sh\n", mode=0o755)
    repo.write(".everyagent/rules/tone.md", "Be brief.\n")
    repo.run("init", "--host=claude,codex")
    repo.commit()
    return repo


def commit_through_the_gate(repo):
    repo.git("commit", "-qm", "Change the setup")


def use_filter(repo, name, pattern, attributes=".gitattributes"):
    if name == "lfs" and not shutil.which("git-lfs", path=repo.env["PATH"]):
        pytest.skip("git-lfs is not installed")
    if name == "lfs":
        repo.git("lfs", "install", "--skip-repo")
    else:
        repo.git("config", "filter.rot13.clean", ROT13)
        repo.git("config", "filter.rot13.smudge", ROT13)
    repo.write(attributes, f"{pattern} filter={name} -text\n")


@pytest.mark.parametrize("name", ["lfs", "rot13"])
@pytest.mark.parametrize(
    ("pattern", "attributes"),
    [
        ("*.png", ".gitattributes"),
        ("*.png", ".agents/.gitattributes"),
        (".claude/**/*.png", ".git/info/attributes"),
    ],
)
def test_a_filtered_file_in_a_skill_passes_the_gate(team, name, pattern, attributes):
    use_filter(team, name, pattern, attributes)
    team.write(".agents/skills/ship/logo.png", PICTURE)
    team.run("sync")
    team.git("add", "-A")
    commit_through_the_gate(team)
    assert (team.root / ".claude/skills/ship/logo.png").read_bytes() == PICTURE
    team.run("sync", "--check")


@pytest.mark.parametrize("pattern", ["*.png", ".claude/**/*.png", ".agents/**/*.png", ".claude/skills/"])
@pytest.mark.parametrize("ignore_file", [".gitignore", ".git/info/exclude"])
def test_an_ignored_file_in_a_skill_passes_the_gate(team, pattern, ignore_file):
    team.write(ignore_file, f"{pattern}\n")
    team.write(".agents/skills/ship/logo.png", PICTURE)
    team.write(".agents/skills/ship/notes.md", "More.\n")
    team.run("sync")
    team.git("add", "-A")
    commit_through_the_gate(team)
    team.run("sync", "--check")


def test_intent_to_add_blocks_no_commit_that_lacks_the_skill(team):
    team.write(".agents/skills/draft/SKILL.md", SKILL.format("draft"))
    team.git("add", "-N", ".agents/skills/draft")
    team.write("AGENTS.md", "Use uv.\n" + team.read("AGENTS.md"))
    team.git("add", "AGENTS.md")
    commit_through_the_gate(team)
    assert "draft" not in team.git("ls-tree", "-r", "HEAD")


def test_a_staged_empty_file_still_counts(team):
    team.write(".agents/skills/ship/__init__.py", "")
    team.git("add", "-A")
    assert "__init__.py" in team.call("git", "commit", "-m", "Add a file", expect=1).output


@pytest.mark.parametrize("index", ["--no-sparse-index", "--sparse-index"])
@pytest.mark.parametrize(
    "folders", [[".everyagent", ".claude", ".codex"], [".everyagent", ".agents"], [".everyagent"]]
)
def test_what_a_sparse_checkout_leaves_out_is_not_deleted(team, folders, index):
    use_filter(team, "rot13", "*.png")
    team.write(".agents/skills/ship/logo.png", PICTURE)
    team.run("sync")
    team.commit()
    team.git("sparse-checkout", "set", index, *folders)
    before = team.snapshot()
    team.run("sync", "--check")
    team.run("sync")
    assert team.snapshot() == before
    assert team.git("status", "--porcelain") == ""


def test_a_change_outside_a_sparse_checkout_names_the_folder_to_add(team):
    team.git("sparse-checkout", "set", ".everyagent", ".agents")
    team.write(".agents/skills/ship/run.sh", "#!/bin/sh\nmake\n")
    before = team.snapshot()
    assert "`git sparse-checkout add .claude`" in team.run("sync", expect=2).output
    assert team.snapshot() == before
    team.git("sparse-checkout", "add", ".claude")
    team.run("sync")
    team.git("add", "-A")
    commit_through_the_gate(team)
