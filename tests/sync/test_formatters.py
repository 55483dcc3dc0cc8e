"""Reformatting our output is no drift, and formatters and reviewers are told what is generated."""

import json

import pytest

from tests.sync import init, replace, skill

SOURCE, COPY = ".agents/skills/a/SKILL.md", ".claude/skills/a/SKILL.md"
TEXT = "* one *two*\n* my_name\n\n|a|b|\n|-|-|\n|1|2|\n\n```py\nif a:\n    b()\n```"
FORMATTED = (
    "- one _two_\n- my\\_name\n\n| a   | b   |\n| --- | --- |\n| 1   | 2   |\n\n```py\nif a:\n    b()\n```"
)


@pytest.fixture
def formatted(repo):
    repo.write(SOURCE, skill("a", TEXT))
    repo.write(".everyagent/config.toml", '[mcp.s]\ncommand = "run"\nargs = ["a", "b"]\n')
    init(repo, "claude")
    replace(repo, COPY, TEXT, FORMATTED)
    for path in (".mcp.json", ".everyagent/lock.json"):
        repo.write(path, json.dumps(json.loads(repo.read(path)), indent=8))
    return repo


@pytest.mark.parametrize("is_cloned", [False, True])
def test_reformatted_output_stays_until_its_source_changes(formatted, is_cloned):
    if is_cloned:
        formatted.commit()
        formatted = formatted.clone()
    before = formatted.snapshot()
    formatted.run("sync", "--check")
    formatted.run("sync", "--force")
    assert formatted.snapshot() == before
    replace(formatted, SOURCE, "one", "three")
    formatted.run("sync")
    assert formatted.read(COPY) == formatted.read(SOURCE)


def test_a_source_can_change_right_after_the_formatter_ran(formatted):
    replace(formatted, SOURCE, "one", "three")
    formatted.run("sync")
    assert "three" in formatted.read(COPY)


@pytest.mark.parametrize(("old", "new"), [("    b()", "b()"), ("one", "-one"), ("my\\_name", "myname")])
def test_a_small_real_edit_is_not_taken_for_formatting(formatted, old, new):
    replace(formatted, COPY, old, new)
    formatted.run("sync", "--check", expect=1)


def test_only_copies_are_marked_as_generated(repo):
    repo.write(SOURCE, skill("a"))
    repo.write(".claude/skills/our own/SKILL.md", skill("own"))
    init(repo, "claude")
    paths = [COPY, ".claude/skills/our own/SKILL.md", SOURCE]
    states = [
        line.rpartition(": ")[2] for line in repo.git("check-attr", "linguist-generated", *paths).splitlines()
    ]
    assert states == ["set", "unset", "unspecified"]
    assert not repo.exists(".prettierignore")


def test_the_repositorys_formatter_is_told_to_skip_our_output(repo):
    repo.write("package.json", '{"devDependencies": {"prettier": "3"}}\n')
    repo.write("AGENTS.md", "Be brief.\n")
    repo.write(SOURCE, skill("a"))
    before = repo.snapshot()
    repo.run("init", "--host=claude", "--host=opencode")
    skipped = repo.git("ls-files", "--others", "--ignored", "--exclude-from=.prettierignore").split()
    assert repo.snapshot().keys() - skipped == {*before, ".prettierignore", ".gitattributes"}
    repo.run("remove", "--all")
    assert repo.snapshot() == before


def test_the_marks_are_stable_and_removable_if_git_ignores_one_copy(repo):
    repo.write(".gitignore", "/.claude/skills/build/\n")
    repo.write(SOURCE, skill("a"))
    repo.write(".agents/skills/build/SKILL.md", skill("build"))
    init(repo, "claude")
    assert "build" not in repo.read(".gitattributes")
    repo.write(".claude/skills/notes.txt", "Added without sync, so the marks are behind.\n")
    repo.commit()
    clone = repo.clone()
    clone.run("remove", "--all")
    assert not clone.exists(".gitattributes")


def test_a_reformatted_plugin_is_no_drift_but_a_broken_one_is(repo):
    plugin = ".opencode/plugins/everyagent.js"
    repo.run("init", "--host=opencode")
    repo.write(plugin, repo.read(plugin).replace('"', "'").replace(";\n", "\n").replace("  ", "\t"))
    repo.run("sync", "--check")
    repo.write(plugin, repo.read(plugin) + "}")
    repo.run("sync", "--check", expect=1)


def test_skills_that_the_sources_folder_links_to_are_not_marked_as_generated(repo):
    repo.write(".claude/skills/build/SKILL.md", skill("build"))
    (repo.root / ".agents").mkdir()
    (repo.root / ".agents/skills").symlink_to("../.claude/skills")
    repo.commit()
    assert "copied and not linked" not in repo.run("init", "--host=claude", "--host=codex").stdout
    assert "skills" not in repo.read(".gitattributes")


def test_an_edit_of_a_rule_is_a_small_diff_in_codexs_config(repo):
    repo.write(".everyagent/rules/style.md", "Use tabs.\n\nName things well.\n")
    repo.run("init", "--host=codex")
    before = repo.read(".codex/config.toml")
    repo.write(".everyagent/rules/style.md", "Use spaces.\n\nName things well.\n")
    repo.run("sync")
    assert repo.read(".codex/config.toml") == before.replace("tabs", "spaces")
