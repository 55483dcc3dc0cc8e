import pytest
import yaml

from tests.sync import files_containing, init, skill

SOURCE = ".agents/skills/a/SKILL.md"


def test_only_hosts_that_need_a_copy_get_one(repo):
    repo.write(SOURCE, skill("a", "BODY"))
    repo.write(".agents/skills/a/.env", "PRIVATE")
    repo.write(".gitignore", ".env\n")
    init(repo, "claude", "codex", "copilot", "gemini", "opencode", "cursor", "pi")
    assert files_containing(repo, "BODY") == [SOURCE, ".claude/skills/a/SKILL.md"]
    assert files_containing(repo, "PRIVATE") == [".agents/skills/a/.env"]


def test_a_copy_follows_modes_and_deletions(repo):
    repo.write(SOURCE, skill("a"))
    repo.write(".agents/skills/a/run", "x")
    repo.write(".agents/skills/a/old", "x")
    init(repo, "claude")
    (repo.root / ".agents/skills/a/run").chmod(0o755)
    (repo.root / ".agents/skills/a/old").unlink()
    repo.write(".agents/skills/a/old/now-a-folder", "x")
    repo.run("sync", "--check", expect=1)
    repo.run("sync")
    files = repo.snapshot()
    assert files[".claude/skills/a/run"] == (b"x", 0o755)
    assert ".claude/skills/a/old/now-a-folder" in files


def test_a_hosts_new_skill_is_shared_and_stays_the_teams(repo):
    init(repo, "claude", "codex")
    repo.write(".claude/skills/mine/SKILL.md", skill("mine", "MINE"))
    assert "skills mine: new, and now shared" in repo.run("sync").stdout
    repo.run("remove", "--all")
    assert files_containing(repo, "MINE") == [".claude/skills/mine/SKILL.md"]


def test_ignored_skills_are_never_adopted(repo):
    repo.write(".claude/skills/mine/SKILL.md", skill("mine", "MINE"))
    repo.write(".git/info/exclude", ".claude/skills/mine\n")
    init(repo, "claude", "codex")
    assert files_containing(repo, "MINE") == [".claude/skills/mine/SKILL.md"]


def test_the_users_different_skill_keeps_its_whole_folder(repo):
    repo.write(SOURCE, skill("a", "shared"))
    repo.write(".agents/skills/a/extra", "x")
    repo.write(".claude/skills/a/SKILL.md", skill("a", "own"))
    assert "conflict: it differs between .agents/skills/a and .claude/skills/a" in init(repo, "claude").stdout
    repo.run("sync", "--force")
    assert [path for path in repo.snapshot() if path.startswith(".claude/skills")] == [
        ".claude/skills/a/SKILL.md"
    ]
    assert "own" in repo.read(".claude/skills/a/SKILL.md")


def test_two_folders_with_one_name_stop_the_run(repo):
    repo.write(SOURCE, skill("a"))
    init(repo, "claude")
    repo.write(".agents/skills/b/SKILL.md", skill("a"))
    assert ".agents/skills/a and .agents/skills/b" in repo.run("sync", expect=2).stderr
    assert not repo.exists(".claude/skills/b")


def test_a_skill_for_one_host(repo):
    repo.write(SOURCE, skill("a", "SHARED", "hosts: [codex]\n"))
    repo.write(".everyagent/skills/b/SKILL.md", skill("b", "APART", "hosts: [codex]\n"))
    output = init(repo, "claude", "codex", "gemini").stdout
    assert files_containing(repo, "SHARED") == [SOURCE]
    assert files_containing(repo, "APART") == [".codex/skills/b/SKILL.md", ".everyagent/skills/b/SKILL.md"]
    assert "gemini: skills a: not meant for this host, which reads it in .agents/skills" in output
    assert "skills b" not in output


def test_loose_front_matter_is_copied_as_valid_yaml(repo):
    repo.write(SOURCE, "---\nname: a\ndescription: Use when: tests fail\n---\nBody\n")
    repo.write(".claude/skills/b/SKILL.md", "---\ndescription: Use when: builds fail\n---\nBody\n")
    assert "not valid YAML" in init(repo, "claude", "codex").stdout
    for path, name, what in [(".claude/skills/a", "a", "tests"), (".agents/skills/b", "b", "builds")]:
        front = yaml.safe_load(repo.read(f"{path}/SKILL.md").split("---")[1])
        assert front == {"name": name, "description": f"Use when: {what} fail"}


@pytest.mark.parametrize(
    ("front", "problem"),
    [
        ("name: a", "no `description`"),
        ("name: Big_Name\ndescription: d", "only lower-case letters"),
        ("name: b\ndescription: d", "differs from its folder's"),
        ("name: a\ndescription: " + "d" * 1025, "longer than 1024"),
    ],
    ids=lambda value: value[:16],
)
def test_skills_are_checked_against_the_format(repo, front, problem):
    repo.write(SOURCE, f"---\n{front}\n---\n")
    assert problem in init(repo, "codex").stdout


def test_a_link_to_the_source_is_never_written_or_deleted_through(repo):
    repo.write(SOURCE, skill("a"))
    init(repo, "claude")
    repo.call("sh", "-c", "rm -r .claude/skills && ln -s ../.agents/skills .claude/skills")
    repo.run("sync")
    repo.run("remove", "--all")
    assert repo.snapshot() == {SOURCE: (skill("a").encode(), 0o644), ".claude/skills": "../.agents/skills"}


def test_a_skill_may_be_a_link_within_the_project_but_not_out_of_it(repo):
    repo.write("tools/a/SKILL.md", skill("a", "INSIDE"))
    repo.write("../outside/SKILL.md", skill("b", "OUTSIDE"))
    repo.call(
        "sh",
        "-c",
        "mkdir -p .agents/skills; cd .agents/skills; ln -s ../../tools/a; ln -s ../../../outside b",
    )
    assert ".agents/skills/b: not read" in init(repo, "claude").stdout
    assert "INSIDE" in repo.read(".claude/skills/a/SKILL.md")
    assert not repo.exists(".claude/skills/b")
