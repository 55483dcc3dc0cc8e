"""What `doctor` reports, without a real host. tests/real/traps/ compares that with what the hosts do."""

import shutil

import pytest
import tomlkit

from everyagent.hosts import catalog
from tests.doctor.helpers import INSTRUCTIONS, SKILL, assert_named, findings, program, set_up, write
from tests.real.test_setup import PROJECT
from tests.scratch import Repo, snapshot

CONFIG = ".everyagent/config.toml"


def test_a_healthy_setup_for_every_host_has_no_problem_and_is_only_read(repo):
    server = {"command": "sh", "env": {"HOME": "${HOME}", "MODE": "${MODE:-fast}"}}
    set_up(repo, *catalog.ids(), files=PROJECT | {".mcp.json": {"mcpServers": {"tracker": server}}})
    before = snapshot(repo.root.parent)
    assert [finding for finding in findings(repo) if finding["level"] != "note"] == []
    assert snapshot(repo.root.parent) == before


def test_a_healthy_project_gets_one_line(healthy):
    assert healthy.run("doctor").stdout == "No problems found.\n"


def test_the_file_that_codex_cuts_is_named(healthy):
    write(
        healthy, {"AGENTS.md": "x" * 30 * 1024, "api/AGENTS.md": "y" * 5 * 1024, "web/AGENTS.md": "z" * 2048}
    )
    settings = healthy.read(".codex/config.toml")
    write(healthy, {".codex/config.toml": "project_doc_max_bytes = 32768\n" + settings})
    assert healthy.run("doctor", expect=1).stdout.endswith(
        "codex: api/AGENTS.md is cut to 2,048 of its 5,120 bytes, because it shares 32,768 with the files"
        " above it.\n  Move some of it into rules or skills, or set `project_doc_max_bytes = 35840` in"
        " .codex/config.toml.\n\n1 problem.\n"
    )
    write(
        healthy,
        {".codex/config.toml": "project_doc_max_bytes = 35840\n" + settings},
    )
    assert_named(findings(healthy), "plan: api/AGENTS.md, web/AGENTS.md: read only when")


def test_a_file_that_brings_the_instructions_along_hides_nothing(healthy):
    write(healthy, {"CLAUDE.local.md": "@AGENTS.md\nCall me Sam.\n", "AGENTS.override.md": INSTRUCTIONS})
    write(healthy, {"~/.claude/skills/deploy/SKILL.md": SKILL.format("Ships a release.")})
    assert not findings(healthy)


def test_files_that_hide_instructions_though_git_ignores_them_or_they_are_nested(healthy):
    write(healthy, {".gitignore": "CLAUDE.md\n", "CLAUDE.md": "Mine.\n"})
    write(healthy, {"api/AGENTS.md": "Nested.\n", "api/AGENTS.override.md": "Mine.\n"})
    assert_named(
        findings(healthy),
        "hidden: CLAUDE.md hides AGENTS.md",
        "hidden: CLAUDE.md hides api/",
        "hidden: api/AGENTS.override.md hides api/",
        "unshared: api/AGENTS.override.md",
        "plan: read only when",
    )


def test_a_legacy_file_that_hides_the_instructions_from_zed(healthy):
    healthy.run("init", "--host=zed")
    write(healthy, {".cursorrules": "Old rules.\n"})
    found = findings(healthy)
    assert_named(found, "drift: .rules is missing", *["unshared: .cursorrules"] * 2)
    healthy.run("sync")
    assert healthy.read(".rules") == f"{INSTRUCTIONS}\nOld rules.\n"


def test_a_release_that_is_too_old_or_unknown(healthy):
    program(healthy, "claude", "exit 1")
    env = program(healthy, "codex", "echo codex-cli 0.99.0")
    found = [finding for finding in findings(healthy, env=env) if finding["check"] == "version"]
    assert_named(found, "version: gave no version", "version: 0.99.0 is too old")
    assert [finding["level"] for finding in found] == ["not checked", "problem"]


def test_a_program_in_the_project_is_not_taken_for_the_host(healthy):
    healthy.write("claude", f"#!/bin/sh\ntouch {healthy.home}/started\n", mode=0o755)
    assert not findings(healthy, env={"PATH": f".:{healthy.env['PATH']}"})
    assert not (healthy.home / "started").exists()


def test_trust_follows_a_moved_config_folder_and_a_worktree(healthy):
    healthy.commit()
    healthy.git("worktree", "add", "-q", "../tree")
    tree, env = Repo(healthy.root.parent / "tree", healthy.home), {"CODEX_HOME": str(healthy.home / "moved")}
    trusted = {"projects": {str(healthy.root): {"trust_level": "trusted"}}}
    write(healthy, {"~/moved/config.toml": tomlkit.dumps(trusted)})
    assert_named(findings(tree, env=env), "trust: skips the hooks")
    write(healthy, {"~/moved/config.toml": "[projects\n"})
    assert {finding["level"] for finding in findings(tree, env=env)} == {"not checked"}


def test_commands_that_came_with_a_pull_stay_untrusted_after_a_fix(healthy):
    more = '[hooks.greet]\nevent = "stop"\ncommand = "./greet.sh now"\n[gate.commands.lint]\nrun = "true"\n'
    write(healthy, {CONFIG: healthy.read(CONFIG) + more})
    assert_named(
        findings(healthy, "--fix"),
        "untrusted: run `true`",
        "untrusted: hook greet",
        "hook: no program ./greet.sh",
    )


def test_values_of_the_wrong_shape_stop_no_check(healthy):
    servers = {"a": 5, "b": {"command": 7, "args": None}, "c": {"url": ["x"], "type": "http"}, "d": {}}
    hooks = {"Stop": [1, {"hooks": [{"command": ["a"]}, None]}], "PreToolUse": {}}
    write(healthy, {".mcp.json": {"mcpServers": servers}, ".claude/settings.local.json": {"hooks": hooks}})
    write(healthy, {"~/.codex/config.toml": 'hooks = 1\nprojects = [1, "/a\\u0000"]\n'})
    assert_named(
        findings(healthy),
        "trust: not trusted, so",
        "trust: skips the hooks",
        "server: program 7",
        "unshared: b: only some",
    )


def test_a_source_that_does_not_parse_is_not_clean(healthy):
    write(healthy, {".everyagent/rules/open.md": "---\npaths: x\n"})
    assert_named(findings(healthy), "plan: Most checks were not made. .everyagent/rules/open.md:1")


def test_outside_a_project_the_personal_setup_is_checked(repo):
    write(repo, {"~/.config/everyagent/AGENTS.md": "Be brief.\n", "~/.claude/settings.json": {}})
    repo.run("init", "--global")
    assert "only your own setup was checked" in repo.run("doctor").stdout
    write(repo, {"~/.config/everyagent/AGENTS.md": "Be very brief.\n"})
    assert_named(findings(repo), "personal: CLAUDE.md is out of date")


def test_text_from_the_project_cannot_steer_the_terminal(healthy):
    write(healthy, {".mcp.json": {"mcpServers": {"tracker": {"command": "x\x1b[2J\ny"}}}})
    assert "there is no program x\\x1b[2J\\ny." in healthy.run("doctor").stdout


def test_drift_and_missing_git_hooks_are_fixed(healthy):
    write(healthy, {".agents/skills/deploy/SKILL.md": SKILL.format("Ships it.")})
    shutil.rmtree(healthy.root / ".git/hooks")
    assert_named(findings(healthy), "drift: deploy/SKILL.md is out of date", "gate: do not ask the gate")
    assert not findings(healthy, "--fix")
    assert "Ships it." in healthy.read(".claude/skills/deploy/SKILL.md")
    assert healthy.exists(".git/hooks/pre-commit")


def test_a_hand_edit_is_not_overwritten(healthy):
    write(healthy, {".claude/skills/deploy/SKILL.md": "Mine.\n"})
    assert_named(findings(healthy, "--fix", "--yes"), "drift: edited by hand")
    assert healthy.read(".claude/skills/deploy/SKILL.md") == "Mine.\n"


def test_in_ci_a_fresh_clone_passes_whatever_the_machine_lacks(repo):
    guard = {"Stop": [{"hooks": [{"type": "command", "command": "no-such-guard"}]}]}
    files = {
        ".agents/skills/deploy/SKILL.md": SKILL.format("Ships a release."),
        ".gitignore": ".claude/skills/\n",
        ".mcp.json": {"mcpServers": {"tracker": {"command": "no-such-server"}}},
        ".claude/settings.json": {"hooks": guard},
        CONFIG: '[gate.commands.lint]\nrun = "true"\n',
    }
    set_up(repo, "claude", "codex", files=files).commit()
    clone = repo.clone()
    write(clone, {"~/.claude/skills/deploy/SKILL.md": SKILL.format("Mine."), "~/.codex/config.toml": ""})
    old_host = program(clone, "codex", "echo 0.1.0")
    on_a_laptop = {finding["check"] for finding in findings(clone, env=old_host)}
    assert on_a_laptop >= {"drift", "gate", "untrusted", "trust", "version", "skill", "server", "hook"}

    in_ci = old_host | {"CI": "true"}
    assert findings(clone, "--fix", env=in_ci) == []
    assert not clone.exists(".git/hooks/pre-commit")
    assert (
        "CI is set, so the checks of a developer's machine were skipped"
        in clone.run("doctor", env=in_ci).stdout
    )
    write(clone, {".mcp.json": "// Ours\n" + clone.read(".mcp.json")})
    assert [finding["code"] for finding in findings(clone, env=in_ci)] == ["strict-json"]


@pytest.mark.parametrize("reference", ["${process.env.API_KEY}", "${input:api-key}", "${env:API_KEY}"])
def test_a_reference_that_the_host_does_not_fill_in_is_quoted_whole(healthy, reference):
    wiki = {"type": "http", "url": "https://example.invalid", "headers": {"Key": f"Bearer {reference}"}}
    write(healthy, {".mcp.json": {"mcpServers": {"wiki": wiki}}})
    [finding] = [finding for finding in findings(healthy) if finding["code"] == "server-variable-literal"]
    assert finding["problem"] == f"It does not fill in {reference} for the server wiki in .mcp.json."


def test_an_ignored_file_whose_text_arrives_anyway_is_no_finding(repo):
    files = {
        "AGENTS.md": f"{INSTRUCTIONS}\nBefore a release, read .codex/prompts/release.md.\n",
        ".codex/AGENTS.md": f"# For Codex\n\n{INSTRUCTIONS}",
        ".codex/prompts/release.md": "Tag the commit.\n",
        ".codex/prompts/deploy.md": "Run the deploy script.\n",
        ".agents/skills/deploy/SKILL.md": SKILL.format("Ships a release."),
    }
    assert not findings(set_up(repo, "codex", files=files))


def test_a_program_that_each_clone_builds_is_no_problem_where_no_host_runs(healthy):
    servers = {"built": {"command": "./dist/server"}, "lost": {"command": "./scripts/server"}}
    write(healthy, {".gitignore": "dist/\n", ".mcp.json": {"mcpServers": servers}})
    levels = [
        finding["level"] for finding in findings(healthy) if finding["code"] == "server-program-missing"
    ]
    assert levels == ["note", "problem"]


def test_fix_is_offered_only_where_it_changes_something(healthy):
    write(healthy, {".everyagent/rules/tone.md": "Be brief.\n"})
    assert "`everyagent doctor --fix` fixes" in healthy.run("doctor", expect=1).stdout
    write(healthy, {".claude/skills/deploy/SKILL.md": "Mine.\n"})
    assert "--fix" not in healthy.run("doctor", expect=1).stdout
    assert healthy.report("doctor", "--fix", expect=1)["fixed"] == []
