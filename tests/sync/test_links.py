"""`links = true`: skills reach hosts by symlink."""

import os
import shutil

import msgspec
import pytest

from everyagent.sync.lockfile.hashes import digest
from tests.sync import files_containing, skill

pytestmark = pytest.mark.slow

CONFIG = ".everyagent/config.toml"
SOURCE, LINK = ".agents/skills/ship", ".claude/skills/ship"
TEXT = f"../../{SOURCE}"


@pytest.fixture
def copied(repo):
    repo.write("AGENTS.md", "Use pnpm.\n")
    repo.write(f"{SOURCE}/SKILL.md", skill("ship"))
    repo.write(f"{SOURCE}/scripts/run.sh", "#!/bin/sh\n", mode=0o755)
    repo.run("init", "--host=claude,codex")
    repo.commit()
    return repo


@pytest.fixture
def linked(copied):
    set_links(copied, True)
    sync_and_commit(copied)
    return copied


def set_links(repo, value):
    repo.write(CONFIG, "links = true\n" * value + repo.read(CONFIG).replace("links = true\n", ""))


def sync_and_commit(repo):
    """One `sync` must be enough for the gate, and for a fresh clone."""
    output = repo.run("sync").output
    repo.run("sync", "--check")
    repo.git("add", "-A")
    repo.git("commit", "-qm", "Change the setup")
    clone = repo.clone(name="fresh")
    clone.run("sync", "--check")
    shutil.rmtree(clone.root)
    return output


def is_link(repo, path=LINK):
    return (repo.root / path).is_symlink()


def test_an_edit_needs_no_sync(linked):
    assert linked.snapshot()[LINK] == TEXT
    linked.write(f"{SOURCE}/notes.md", "More.\n")
    linked.write(f"{LINK}/SKILL.md", skill("ship") + "Tag it.\n")
    linked.git("add", "-A")
    linked.git("commit", "-qm", "Edit the skill")
    assert linked.report("sync")["changes"] == []


def test_switching_on_and_off_comes_back_to_the_start(copied):
    before = copied.snapshot()
    for value in (True, False):
        set_links(copied, value)
        sync_and_commit(copied)
        assert is_link(copied) == value
    assert copied.snapshot() == before


def test_a_teammate_pulls_each_switch(copied):
    other = copied.clone()
    other.run("sync")
    for value in (True, False):
        set_links(copied, value)
        sync_and_commit(copied)
        other.git("pull", "-q")
        other.run("sync")
        assert other.git("status", "--porcelain") == "" and is_link(other) == value


def test_switching_on_keeps_a_hand_edit(copied):
    copied.write(f"{LINK}/scripts/run.sh", "#!/bin/sh\nEDITED\n")
    set_links(copied, True)
    copied.run("sync", "--pull")
    assert is_link(copied) and files_containing(copied, "EDITED") == [f"{SOURCE}/scripts/run.sh"]


@pytest.mark.parametrize("name", ["mine.md", "__pycache__/run.pyc"])
def test_a_folder_with_another_file_stays_a_copy(copied, name):
    copied.write(".git/info/exclude", f"{LINK}/{name}\n")
    copied.write(f"{LINK}/{name}", "MINE\n")
    set_links(copied, True)
    assert f"{LINK}/{name}" in copied.run("sync").output
    copied.git("commit", "-qam", "Ask for links")
    assert copied.read(f"{LINK}/{name}") == "MINE\n" and copied.exists(f"{LINK}/SKILL.md")
    (copied.root / LINK / name).unlink()
    sync_and_commit(copied)
    assert is_link(copied)


def test_a_new_source_gets_a_link_and_a_deleted_one_loses_it(linked):
    linked.write(".agents/skills/team/review/SKILL.md", skill("review"))
    shutil.rmtree(linked.root / SOURCE)
    sync_and_commit(linked)
    assert not linked.exists(LINK)
    assert linked.snapshot()[".claude/skills/review"] == "../../.agents/skills/team/review"


def test_a_link_that_is_pointed_elsewhere_never_reaches_the_source(linked):
    (linked.root / LINK).unlink()
    (linked.root / LINK).symlink_to("../../.agents/skills/other")
    for options in ([], ["--pull"], ["--force"]):
        linked.run("sync", *options, expect=None)
        assert linked.read(f"{SOURCE}/SKILL.md") == skill("ship")
    assert linked.snapshot()[LINK] == TEXT


def test_remove_all_takes_the_links_and_leaves_the_source(linked):
    linked.run("remove", "--all")
    assert not linked.exists(".claude") and linked.exists(f"{SOURCE}/scripts/run.sh")


def test_a_host_that_follows_no_link_gets_a_copy(linked):
    linked.run("init", "--host=continue")
    assert linked.exists(".claude/skills/ship/SKILL.md") and not is_link(linked)
    sync_and_commit(linked)


def test_init_chooses_links_and_keeps_an_original_that_differs(repo):
    repo.write("AGENTS.md", "Use pnpm.\n")
    (repo.root / "CLAUDE.md").symlink_to("AGENTS.md")
    repo.write(f"{LINK}/SKILL.md", skill("ship"))
    repo.write(".claude/skills/bare/SKILL.md", "No front matter.\n")
    repo.commit()
    before = repo.snapshot()
    output = repo.run("init", "--host=claude,codex").output
    assert "`links = true`" in output and "not shared" not in output
    assert is_link(repo) and repo.read(".claude/skills/bare/SKILL.md") == "No front matter.\n"
    sync_and_commit(repo)
    repo.run("remove", "--all")
    assert repo.snapshot() == before


def test_init_chooses_copies_elsewhere(copied):
    assert "links" not in copied.read(CONFIG) and not is_link(copied)


def test_a_clone_without_symlinks_is_told_and_commits_real_links(linked):
    clone = linked.clone("--config=core.symlinks=false")
    assert "this clone has no symlinks" in clone.run("sync").output
    assert clone.git("status", "--porcelain") == ""
    clone.write(".agents/skills/review/SKILL.md", skill("review"))
    sync_and_commit(clone)
    assert clone.git("ls-tree", "HEAD", ".claude/skills/review").startswith("120000")
    clone.git("config", "core.symlinks", "true")
    clone.git("checkout", "--", ".claude/skills")
    assert is_link(clone) and "symlinks" not in clone.run("sync").output


def test_a_sparse_checkout_without_the_links(linked):
    linked.git("sparse-checkout", "set", ".everyagent")
    assert linked.report("sync")["changes"] == []


def test_a_journal_of_version_1_is_finished_and_deletes_nothing_through_a_link(linked):
    writes = [
        {"path": f"{LINK}/SKILL.md", "before": digest(skill("ship").encode()), "after": None},
        {"path": "made.txt", "before": None, "after": {"data": b"Made.\n"}},
    ]
    linked.write(".git/everyagent/journal", msgspec.msgpack.encode({"version": 1, "writes": writes}))
    linked.run("sync")
    assert linked.read("made.txt") == "Made.\n" and os.path.isfile(linked.root / SOURCE / "SKILL.md")


def test_a_skill_that_is_made_in_a_hosts_folder_outlives_its_link(linked):
    link = ".claude/skills/review"
    linked.write(f"{link}/SKILL.md", skill("review"))
    sync_and_commit(linked)
    assert is_link(linked, link)
    clone = linked.clone()
    for repo in (linked, clone):
        (repo.root / link).unlink()
        repo.run("sync")
        assert is_link(repo, link) and repo.git("status", "--porcelain") == ""
    set_links(clone, False)
    sync_and_commit(clone)
    assert not is_link(clone, link) and clone.read(f"{link}/SKILL.md") == skill("review")


def test_a_clone_without_symlinks_gets_copies_where_git_ignores_them(copied):
    copied.git("rm", "-rq", ".claude/skills")
    copied.write(".gitignore", ".claude/skills/\n")
    set_links(copied, True)
    sync_and_commit(copied)
    clone = copied.clone("--config=core.symlinks=false")
    clone.run("sync")
    assert is_link(copied) and clone.read(f"{LINK}/SKILL.md") == skill("ship")
    assert clone.git("status", "--porcelain") == ""


def test_a_killed_switch_leaves_a_folder_that_has_files_again(copied):
    link = {"path": LINK, "before": None, "after": {"data": TEXT.encode(), "is_link": True}}
    copied.write(".git/everyagent/journal", msgspec.msgpack.encode({"version": 2, "writes": [link]}))
    before = copied.snapshot()
    copied.run("sync")
    assert copied.snapshot() == before
