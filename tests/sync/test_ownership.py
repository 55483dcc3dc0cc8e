"""Hand edits, corrupt files, other runs and other releases."""

import json
import os
import re
import subprocess
import sys

import pytest

from everyagent.sync.lockfile.hashes import digest
from tests.scratch import PROGRAMS
from tests.sync import document, files_containing, init, replace, skill, table

CONFIG, LOCK = ".everyagent/config.toml", ".everyagent/lock.json"
SOURCE, COPY = ".agents/skills/a/SKILL.md", ".claude/skills/a/SKILL.md"


@pytest.fixture
def synced(repo):
    repo.write(SOURCE, skill("a", "first"))
    init(repo, "claude")
    return repo


def test_check_and_dry_run_write_nothing(synced):
    replace(synced, SOURCE, "first", "second")
    before = synced.snapshot()
    assert synced.report("sync", "--check", expect=1)["drift"] == [
        {"path": COPY, "source": SOURCE, "problem": "out of date"}
    ]
    assert "-first\n+second\n" in synced.run("sync", "--dry-run").stdout
    assert synced.snapshot() == before


def test_a_change_on_both_sides_stops_sync_and_force_keeps_a_backup(synced):
    replace(synced, SOURCE, "About a", "All about a")
    replace(synced, COPY, "first", "by hand")
    synced.write(".agents/skills/b/SKILL.md", skill("b"))
    before = synced.snapshot()
    assert "-first\n+by hand\n" in synced.run("sync", expect=1).stdout
    assert synced.snapshot() == before
    [backup] = synced.report("sync", "--force")["backups"]
    assert "by hand" in synced.read(backup) and "first" in synced.read(COPY)


def test_remove_leaves_a_hand_edit(synced):
    replace(synced, COPY, "first", "by hand")
    assert "edited by hand" in synced.run("remove", "--all").stdout
    assert sorted(synced.snapshot()) == [SOURCE, COPY]


@pytest.mark.parametrize(
    ("path", "old", "source"),
    [
        (".claude/skills/shelve/SKILL.md", "A to Z", ".agents/skills/shelve/SKILL.md"),
        (".claude/skills/export/scripts/run.sh", "echo", ".agents/skills/export/scripts/run.sh"),
        (".claude/CLAUDE.md", "make check", "AGENTS.md"),
        (".gemini/commands/renew.toml", "Renew a loan", ".everyagent/commands/renew.md"),
        (".kilo/rules/sql.md", "No SELECT star", ".everyagent/rules/sql.md"),
        (".cursor/rules/sql.mdc", "ddl", ".everyagent/rules/sql.md"),
        (".opencode/agents/auditor.md", "the ledger", ".everyagent/agents/auditor.md"),
        (".cursor/mcp.json", "--fast", CONFIG),
    ],
)
def test_pull_carries_the_edit_and_nothing_else(lived, path, old, source):
    init(lived, "claude", "gemini", "kilo", "opencode", "cursor")
    expected = lived.read(source).replace(old, "EDITED")
    replace(lived, path, old, "EDITED")
    lived.run("sync", "--pull")
    assert lived.read(source) == expected
    assert {path, source} <= {*files_containing(lived, "EDITED")}
    lived.run("sync", "--check")


def test_pull_refuses_when_both_sides_changed(synced):
    replace(synced, COPY, "first", "by hand")
    replace(synced, SOURCE, "first", "second")
    before = synced.snapshot()
    assert "has changed too" in synced.run("sync", "--pull", expect=2).stderr
    assert synced.snapshot() == before


def test_pull_narrows_the_tools(repo):
    repo.write(".everyagent/agents/x.md", "---\ndescription: d\ntools: Read, Grep\ncolor: red\n---\nLook.\n")
    init(repo, "gemini", "claude")
    replace(repo, ".gemini/agents/x.md", "  - grep_search\n", "")
    repo.run("sync", "--pull")
    assert document(repo, ".claude/agents/x.md").fields == {
        "name": "x",
        "description": "d",
        "tools": "Read",
        "color": "red",
    }


def test_a_config_is_edited_in_its_own_style_through_its_link(repo):
    original = '\ufeff{\r\n\t// mine\r\n\t"mcpServers": {\r\n\t\t"x": {"disabled": true},\r\n\t},\r\n}'
    repo.write("dotfiles/mcp.json", original, mode=0o600)
    (repo.root / ".mcp.json").symlink_to("dotfiles/mcp.json")
    before = repo.snapshot()
    init(repo, "claude")
    repo.run("mcp", "add", "s", "--", "run")
    assert '\t\t"s": {\r\n\t\t\t"command": "run"\r\n\t\t},\r\n\t},\r\n}' in repo.read("dotfiles/mcp.json")
    repo.run("remove", "--all")
    assert repo.snapshot().items() >= before.items()


@pytest.mark.parametrize(
    ("path", "content", "message"),
    [
        (".mcp.json", '{\n  "mcpServers": {\n    oops\n}}', ".mcp.json:3"),
        (".mcp.json", '{"mcpServers": []}', "`mcpServers` must be a table"),
        (".codex/config.toml", "a = 1\n<<<<<<< HEAD\n", ".codex/config.toml:2"),
        (".codex", "", ".codex must be a folder"),
        ("GEMINI.md", "<!-- everyagent:begin instructions -->\n", "GEMINI.md:1"),
    ],
)
def test_a_bad_file_stops_the_run_before_any_write(repo, path, content, message):
    repo.write("AGENTS.md", "Hello\n")
    repo.write(CONFIG, 'hosts = ["claude", "codex", "gemini"]\n[mcp.s]\ncommand = "run"\n')
    repo.write(path, content)
    before = repo.snapshot()
    assert message in repo.run("sync", expect=2).stderr
    assert repo.snapshot() == before


@pytest.mark.parametrize(
    ("config", "message"),
    [
        ('host = ["claude"]', "at `host`"),
        ('hots = ["claude"]', "Did you mean 'hosts'?"),
        ('[mcp.s]\ncomand = "x"', "[mcp.s]: Object contains unknown field `comand`. Did you mean 'command'?"),
        ('[mcp.s]\ncommand = "${env:X}"', "write a variable as ${NAME}"),
        ("version = 2\nnovelty = 1", "from a newer everyagent"),
    ],
)
def test_a_bad_config_is_explained(repo, config, message):
    repo.write(CONFIG, config)
    assert message in repo.run("sync", expect=2).stderr


def test_nothing_leads_outside_the_project(synced):
    synced.write("../victim", "x")
    (synced.root / ".cursor").symlink_to(synced.home)

    entries = [
        {"path": path, "kind": "file", "hash": digest((synced.root / path).read_bytes())}
        for path in ("../victim", str(synced.root.parent / "victim"), ".git/HEAD", ".cursor/.gitconfig")
    ]
    synced.write(LOCK, json.dumps({"version": 1, "entries": entries}))
    synced.write(CONFIG, 'hosts = ["cursor"]\nwithout = ["gate", "hooks"]\n[mcp.s]\ncommand = "run"\n')
    assert "leads outside the project" in synced.run("sync", "--force").stdout
    assert all(synced.exists(entry["path"]) for entry in entries)
    assert not synced.exists(".cursor/mcp.json")


KILLER = """
import os, sys
from everyagent.__main__ import main
left, replace = int(sys.argv.pop(1)), os.replace
def replace_or_die(*paths):
    global left
    left -= 1
    replace(*paths) if left else os._exit(9)
os.replace = replace_or_die
main()
"""


@pytest.mark.parametrize("write", [1, 2, 3, 5])
def test_a_killed_run_is_finished_by_the_next(synced, write):
    for name in ("SKILL.md", "one", "two"):
        synced.write(f".agents/skills/b/{name}", skill("b"))
    synced.call(sys.executable, "-c", KILLER, write, "sync", expect=9)
    synced.run("sync", "--check", expect=1)
    synced.run("sync")
    synced.run("sync", "--check")
    assert sorted(os.listdir(synced.root / ".claude/skills/b")) == ["SKILL.md", "one", "two"]
    synced.run("remove", "--all")
    assert all(path.startswith(".agents/") for path in synced.snapshot())


def test_concurrent_runs_do_not_interleave(synced):
    commands = [[PROGRAMS / "everyagent", "mcp", "add", f"s{n}", "--", "run"] for n in range(4)]
    runs = [subprocess.Popen(c, cwd=synced.root, env=synced.env, stdout=subprocess.DEVNULL) for c in commands]
    assert [run.wait() for run in runs] == [0] * 4
    assert {f"s{n}" for n in range(4)} <= {*table(synced, ".mcp.json")["mcpServers"]}
    synced.run("sync", "--check")


@pytest.mark.parametrize("by_hand", [False, True])
def test_sync_resolves_merge_conflicts_in_our_own_parts(synced, by_hand):
    init(synced, "codex")
    synced.run("mcp", "add", "a", "--", "run")
    synced.commit()
    for branch in ("b1", "b2"):
        synced.git("checkout", "-q", "-b", branch, "main")
        synced.write(f".agents/skills/{branch}/SKILL.md", skill(branch))
        synced.run("mcp", "add", branch, "--", branch)
        if by_hand:
            replace(synced, ".mcp.json", f'"command": "{branch}"', f'"command": "{branch}-by-hand"')
        synced.commit()
    synced.git("merge", "b1", expect=1)
    assert all("<<<<<<<" in synced.read(path) for path in (".mcp.json", ".codex/config.toml"))
    synced.write(CONFIG, re.sub(r"(?m)^[<=>]{7}.*\n", "", synced.read(CONFIG)))
    if by_hand:
        assert "merge conflict marker" in synced.run("sync", expect=2).stderr
        return
    synced.run("sync")
    assert {*table(synced, ".mcp.json")["mcpServers"]} == {"a", "b1", "b2"}
    assert files_containing(synced, "<<<<<<<") == []
    synced.run("remove", "--all")
    assert all(path.startswith((".agents/", CONFIG)) for path in synced.snapshot())


def test_another_releases_output_is_no_drift_until_its_source_changes(repo):
    repo.write(".everyagent/rules/x.md", "first\n")
    init(repo, "claude")
    repo.write(".claude/rules/x.md", "as a newer release words it\n")
    repo.write(LOCK, json.dumps(json.loads(repo.read(LOCK)) | {"revision": 99}))
    repo.commit()
    repo = repo.clone()
    repo.run("sync", "--check")
    repo.run("sync")
    assert "newer release" in repo.read(".claude/rules/x.md")
    repo.run("sync", "--check")
    repo.write(".everyagent/rules/x.md", "second\n")
    repo.run("sync", "--check", expect=1)


def test_a_folder_without_git(repo):
    repo.call("rm", "-rf", ".git")
    repo.write(SOURCE, skill("a"))
    repo.run("init", "--host", "claude")
    repo.run("sync", "--check")
    assert repo.exists(COPY)
    repo.run("remove", "--all")
    assert list(repo.snapshot()) == [SOURCE]


def test_submodules_as_a_source_and_as_a_hosts_folder(repo):
    other = repo.clone(name="other")
    other.write("SKILL.md", skill("a", "SHARED"))
    other.commit()
    for path in (".agents/skills/a", ".claude"):
        repo.git("-c", "protocol.file.allow=always", "submodule", "add", "-q", other.root, path)
    init(repo, "claude")
    assert "SHARED" in repo.read(COPY) and not repo.exists(".claude/skills/a/.git")
    assert ".claude" not in repo.read(LOCK)
    repo.run("sync", "--check")


def test_a_clone_without_symlinks_gets_copies(repo):
    repo.write("AGENTS.md", "TEXT\n")
    (repo.root / "CLAUDE.md").symlink_to("AGENTS.md")
    init(repo, "claude")
    repo.commit()
    clone = repo.clone("-c", "core.symlinks=false")
    clone.run("sync")
    assert files_containing(clone, "TEXT") == [".claude/CLAUDE.md", "AGENTS.md"]
