"""The main instructions reach every host, wherever the team has them."""

import json
import sys

import pytest

from tests.adoption import (
    adopt,
    assert_a_clone_is_in_sync,
    assert_removal_restores,
    notes,
    problems,
    states,
    write,
)
from tests.real import terminal
from tests.sync import files_containing, replace, skill, table

TEXT = "# Rules\n\nUse pnpm. MAIN\n"
RULE = {".claude/rules/tone.md": "Be brief. RULE\n"}
FOR_GITHUB = ".github/copilot-instructions.md"
OWN_FILES = ["CLAUDE.md", ".claude/CLAUDE.md", "GEMINI.md", ".cursorrules", FOR_GITHUB]


@pytest.mark.parametrize("path", OWN_FILES)
@pytest.mark.parametrize(
    "text", [TEXT, "\ufeff" + TEXT.replace("\n", "\r\n"), TEXT.rstrip()], ids=["plain", "windows", "unended"]
)
def test_a_hosts_own_file_becomes_agents_md_and_stays(repo, path, text):
    adopt(repo, {path: text} | RULE)
    assert files_containing(repo, "MAIN") == sorted({path, "AGENTS.md", FOR_GITHUB})
    assert repo.read(path) == repo.read("AGENTS.md")
    assert repo.read(path).startswith(text)
    assert not any("not delivered" in state for state in states(repo, "AGENTS.md").values())
    assert not problems(repo)
    assert_a_clone_is_in_sync(repo)
    assert_removal_restores(repo)


@pytest.mark.parametrize("edited", ["CLAUDE.md", "AGENTS.md"])
def test_an_edit_of_either_file_reaches_the_other(repo, edited):
    adopt(repo, {"CLAUDE.md": TEXT})
    repo.write(edited, repo.read(edited) + "\nNever push. NEW\n")
    repo.run("sync")
    assert files_containing(repo, "NEW") == [FOR_GITHUB, "AGENTS.md", "CLAUDE.md"]
    assert repo.read("CLAUDE.md") == repo.read("AGENTS.md")
    repo.run("sync", "--check")


def test_edits_of_both_files_stop_the_run(repo):
    adopt(repo, {"CLAUDE.md": TEXT})
    replace(repo, "CLAUDE.md", "pnpm", "bower")
    replace(repo, "AGENTS.md", "pnpm", "bun")
    assert "CLAUDE.md was edited by hand" in repo.run("sync", expect=1).stdout
    assert (files_containing(repo, "bower"), files_containing(repo, "Use bun")) == (
        ["CLAUDE.md"],
        ["AGENTS.md"],
    )


def test_deleting_agents_md_does_not_delete_the_original(repo):
    adopt(repo, {"CLAUDE.md": TEXT})
    (repo.root / "AGENTS.md").unlink()
    repo.run("sync")
    assert repo.read("CLAUDE.md") == TEXT


def test_imported_text_reaches_the_hosts_that_follow_no_imports(repo):
    files = {
        ".claude/CLAUDE.md": "See @../docs/a.md\n",
        "docs/a.md": "FIRST @b.md\n",
        "docs/b.md": "SECOND\n",
    }
    adopt(repo, files)
    assert repo.read("AGENTS.md").startswith("See @docs/a.md\n")
    copies = [".codex/config.toml", ".cursor/rules/import-docs-b.mdc", ".opencode/rules/import-docs-b.md"]
    assert files_containing(repo, "SECOND") == [*copies, "docs/b.md"]
    assert set(states(repo, "docs/b.md").values()) == {"delivered"}
    assert_a_clone_is_in_sync(repo)
    repo.write("docs/b.md", "CHANGED\n")
    assert "everyagent sync" in repo.call("git", "commit", "-am", "Edit", expect=1).output
    repo.run("sync")
    assert files_containing(repo, "CHANGED") == [*copies, "docs/b.md"]


def test_nested_files_are_adopted_and_listed_unless_their_folder_is_excluded(repo):
    files = {"CLAUDE.md": TEXT, "api/CLAUDE.md": "NESTED\n", "assets/AGENTS.md": "TEMPLATE\n"}
    write(repo, files)
    said = repo.run("init", "--host=claude,gemini").stdout
    assert "Nested instructions: api/AGENTS.md, assets/AGENTS.md" in said
    assert files_containing(repo, "NESTED") == ["api/AGENTS.md", "api/CLAUDE.md"]
    repo.run("init", "--exclude", "assets")
    assert [path for path in repo.snapshot() if path.startswith("assets/")] == ["assets/AGENTS.md"]
    assert states(repo, "assets/AGENTS.md")["gemini"] == "not delivered excluded"


def test_an_index_of_rules_does_not_hide_claude_md(repo):
    adopt(repo, {"CLAUDE.md": TEXT} | RULE, hosts="pi,zed,opencode")
    assert repo.read("AGENTS.md").startswith(TEXT) and "rules/tone.md" in repo.read("AGENTS.md")


def test_no_agents_md_is_made_beside_one_in_other_letter_case(repo):
    write(repo, {"CLAUDE.md": TEXT, "Agents.md": "Mine.\n"})
    repo.commit()
    assert "git mv" in repo.run("init", "--host=claude", "--host=codex").stdout
    assert [path for path in repo.snapshot() if path.lower() == "agents.md"] == ["Agents.md"]
    assert repo.read("Agents.md") == "Mine.\n"
    repo.git("mv", "Agents.md", "AGENTS.md")
    repo.run("init")
    assert not {"wrong-case", "no-main-instructions"} & {one["code"] for one in problems(repo)}


def test_a_claude_md_that_comes_after_init_is_a_problem_until_it_is_adopted(repo):
    adopt(repo, {}, hosts="claude,codex,zed")
    write(repo, {"CLAUDE.md": TEXT, ".everyagent/rules/tone.md": "Be brief.\n"})
    repo.run("doctor", "--fix", expect=1)
    assert not repo.exists("AGENTS.md")
    assert [(one["host"], one["code"]) for one in problems(repo)] == [("codex", "no-main-instructions")]
    repo.run("sync")
    assert repo.read("AGENTS.md").startswith(TEXT) and not problems(repo)


def test_what_only_one_host_gets_is_measured_and_can_be_shared(repo):
    report = adopt(repo, {"AGENTS.md": TEXT, "CLAUDE.md": f"{TEXT}\n## Tests\n\nRun vitest. EXTRA\n"})
    assert {note["host"] for note in notes(report, "host-instructions")} == {
        "codex",
        "cursor",
        "gemini",
        "opencode",
    }
    assert "2 lines (27 bytes)" in notes(report, "host-instructions")[0]["text"]
    repo.run("init", "--share", "CLAUDE.md")
    shared = table(repo, ".codex/config.toml")["developer_instructions"]
    assert "## Tests\n\nRun vitest. EXTRA" in shared and "MAIN" not in shared
    assert set(states(repo, "CLAUDE.md").values()) == {"delivered"}
    assert not repo.exists(".claude/rules")
    assert_removal_restores(repo)


def test_on_a_terminal_init_offers_to_share_and_asks_about_a_conflict(repo):
    commands = {".claude/commands/fix.md": "ONE\n", ".opencode/commands/fix.md": "TWO\n"}
    write(repo, {"AGENTS.md": TEXT, "CLAUDE.md": "Run vitest. EXTRA\n"} | commands)
    keys = json.dumps([["Give that text to opencode too?", "y\r"], ["each keeps its own", "2\r"]])
    command = ["everyagent", "init", "--host=claude,opencode", "--without=docs,hooks"]
    repo.call(sys.executable, terminal.__file__, "permissions", keys, *command)
    assert files_containing(repo, "EXTRA") == [".opencode/rules/claude.md", "CLAUDE.md"]
    assert files_containing(repo, "ONE") == [".everyagent/originals/.claude/commands/fix.md"]


def test_without_agents_md_all_the_hosts_files_are_shared(repo):
    files = {"CLAUDE.md": TEXT, ".github/copilot-instructions.md": "No semicolons. COPILOT\n"}
    report = adopt(repo, files)
    assert not [change for change in report["changes"] if change["action"] == "deleted"]
    assert repo.read(".github/copilot-instructions.md") == files[".github/copilot-instructions.md"]
    assert set(states(repo, ".github/copilot-instructions.md").values()) == {"delivered"}
    assert "excludeAgent" in repo.read(".claude/rules/github-copilot-instructions.md")
    assert_removal_restores(repo)


def test_an_agents_md_that_only_points_elsewhere_brings_that_text_along(repo):
    adopt(repo, {"AGENTS.md": "# Agents\n\nRead CLAUDE.md first.\n", "CLAUDE.md": TEXT}, hosts="claude,codex")
    assert "MAIN" in table(repo, ".codex/config.toml")["developer_instructions"]


def test_a_double_that_was_there_before_is_a_note(repo):
    adopt(repo, {"AGENTS.md": TEXT, "CLAUDE.md": "@AGENTS.md\n"})
    assert states(repo, "AGENTS.md")["copilot"] == "changed twice"
    repo.run("doctor")


def test_gemini_gets_rules_that_no_other_host_finds_through_a_link(repo):
    adopt(repo, {"AGENTS.md": TEXT, "GEMINI.md": "-> AGENTS.md"} | RULE, hosts="claude,gemini")
    assert "@" not in repo.read("AGENTS.md")
    assert table(repo, ".gemini/settings.json")["context"]["fileName"] == [".gemini/project-rules.md"]


@pytest.mark.parametrize("spelling", ['"Mine."', "'''\nMine \\ too.\n'''", '"""\nMine.\n"""'])
def test_a_projects_own_text_for_codex_and_pi_stays_beside_the_rules(repo, spelling):
    own = {
        ".codex/config.toml": f"developer_instructions = {spelling} # why\n",
        ".pi/APPEND_SYSTEM.md": "Mine.\n",
    }
    report = adopt(repo, own | {".claude/rules/tone.md": 'Say "hi" \\ RULE\n'}, hosts="codex,pi")
    for text in (
        table(repo, ".codex/config.toml")["developer_instructions"],
        repo.read(".pi/APPEND_SYSTEM.md"),
    ):
        assert text.startswith("Mine") and 'Say "hi" \\ RULE' in text
    assert report["hosts"]["codex"]["rules"] == 1
    assert_removal_restores(repo)


def test_codexs_size_limit_is_raised_for_long_instructions(repo):
    adopt(repo, {"AGENTS.md": "Use pnpm.\n" * 4000}, hosts="codex")
    assert table(repo, ".codex/config.toml")["project_doc_max_bytes"] == 65536
    assert not problems(repo)


@pytest.mark.parametrize("path", ["AGENTS.md", "CLAUDE.md"])
def test_instructions_that_are_not_utf8_are_named_and_the_rest_goes_on(repo, path):
    report = adopt(repo, {path: TEXT.encode("utf-16")} | RULE, "--docs")
    assert any("not UTF-8" in note["text"] and path in note["names"] for note in report["notes"])
    assert report["hosts"]["cursor"]["rules"] == 1
    assert_removal_restores(repo)


def test_links_lead_to_their_files_wherever_the_text_goes(repo):
    files = {
        "docs/style.md": "Tabs.\n",
        ".claude/notes/a.md": "A\n",
        ".github/copilot-instructions.md": "See [style](../docs/style.md), `[no](../x)`, [w](https://a.test)",
        ".claude/commands/git/fix.md": "See [style](../../../docs/style.md#tabs).\n",
        ".cursor/rules/look.mdc": "---\nalwaysApply: true\n---\nSee [style](mdc:docs/style.md).\n",
        ".claude/skills/s/SKILL.md": skill("s", "[a](../../notes/a.md) [t](../t/SKILL.md)"),
    }
    adopt(repo, files)
    assert repo.read("AGENTS.md").startswith("See [style](docs/style.md), `[no](../x)`, [w](https://a.test)")
    assert "(../../../docs/style.md#tabs)" in repo.read(".codex/skills/git-fix/SKILL.md")
    assert "(../../docs/style.md)" in repo.read(".claude/rules/look.md")
    assert "[style](docs/style.md)" in table(repo, ".codex/config.toml")["developer_instructions"]
    assert "[a](../../../.claude/notes/a.md) [t](../t/SKILL.md)" in repo.read(".agents/skills/s/SKILL.md")
    assert repo.read(".claude/skills/s/SKILL.md") == files[".claude/skills/s/SKILL.md"]
    assert_removal_restores(repo)


@pytest.mark.parametrize("pointer", ["@AGENTS.md", "See AGENTS.md.", "Read [this](AGENTS.md)"])
def test_a_line_added_right_below_a_pointer_is_named(repo, pointer):
    repo.write("AGENTS.md", "Run the tests.\n")
    repo.write("CLAUDE.md", f"{pointer}\n")
    assert "not shared" not in repo.run("init", "--host=claude", "--host=codex").stdout
    repo.write("CLAUDE.md", repo.read("CLAUDE.md").replace(pointer, f"{pointer}\nUse short test names.", 1))
    assert "codex: instructions CLAUDE.md: not shared" in repo.run("sync").stdout
