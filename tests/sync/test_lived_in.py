"""A repository with much hand-written setup loses none of it to `init`, and `remove` restores it."""

import re

import pytest

from tests.scratch import snapshot
from tests.sync import document, files_containing, init, replace, skill, table

pytestmark = pytest.mark.slow

CONFIG = ".everyagent/config.toml"


def test_init_loses_nothing_and_remove_restores_everything(lived):
    before = lived.snapshot()
    lived.run("init", "--all")
    after = lived.snapshot()
    for path, (data, _) in before.items():
        now = after.get(path) or after[f".everyagent/originals/{path}"]
        assert set(re.findall(rb"MINE-[\w-]+", data)) <= set(re.findall(rb"MINE-[\w-]+", now[0]))
    assert lived.report("sync")["changes"] == lived.report("init", "--all")["changes"] == []
    lived.run("remove", "--all")
    assert lived.snapshot() == before
    assert lived.git("status", "--porcelain") == ""


def test_a_teammate_sees_no_drift_and_can_remove_it_all(lived):
    lived.run("init", "--all")
    lived.commit()
    for options in ([], ["-c", "core.autocrlf=true"]):
        clone = lived.clone(*options, name=f"a clöne {len(options)}")
        clone.run("sync", "--check")
        assert clone.report("sync")["changes"] == []
        clone.run("remove", "--all")
        clone.git("add", "-A")
        assert clone.git("diff", "--cached", "--stat", "HEAD~") == ""


def test_every_host_contributes_to_the_sources(lived):
    report = lived.report("init", "--all")
    assert {(item["feature"], item["name"]) for item in report["adopted"]} >= {
        *(("mcp", name) for name in ("catalog", "fines", "holds", "search")),
        *(("rules", name) for name in ("outage", "sql")),
        ("instructions", ".github/copilot-instructions.md"),
        *[("skills", "export"), ("skills", "stock"), ("commands", "renew"), ("agents", "auditor")],
    }
    assert table(lived, CONFIG)["mcp"]["fines"]["native"] == {"codex": {"startup_timeout_sec": 30.0}}
    assert document(lived, ".everyagent/rules/sql.md").fields["paths"] == ["db/**/*.{sql,psql}", "/*.ddl"]
    assert "MINE-front-comment" in lived.read(".everyagent/agents/auditor.md")
    files = lived.snapshot()
    for name in ("SKILL.md", "scripts/run.sh", "assets/logo.bin"):
        assert files[f".agents/skills/export/{name}"] == files[f".claude/skills/export/{name}"]
    assert files_containing(lived, "MINE-personal") == [".claude/settings.local.json"]
    assert files_containing(lived, "MINE-claude") == ["CLAUDE.md"]
    assert any("MINE-both" in "".join(note.get("names", ())) for note in report["notes"])


def test_an_original_that_a_host_would_see_twice_is_moved_to_originals(lived):
    init(lived, "codex")
    assert files_containing(lived, "MINE-codex-skill") == [
        ".agents/skills/stock/SKILL.md",
        ".everyagent/originals/.codex/skills/stock/SKILL.md",
    ]


def test_an_original_follows_its_source_and_keeps_its_comments(lived):
    init(lived, "claude")
    replace(lived, CONFIG, '"--fast"', '"--slow"')
    replace(lived, ".everyagent/rules/sql.md", "No SELECT star", "Name columns")
    before = lived.read(".codex/config.toml")
    lived.run("sync")
    assert lived.read(".codex/config.toml") == before.replace("--fast", "--slow")
    assert "Name columns" in lived.read(".cursor/rules/sql.mdc")


def test_remove_keeps_sources_that_were_added_or_edited(lived):
    init(lived)
    lived.write(".agents/skills/new/SKILL.md", skill("new"))
    lived.write(".agents/skills/export/notes.md", "more\n")
    replace(lived, ".everyagent/commands/renew.md", "Renew $", "Extend $")
    lived.run("mcp", "add", "extra", "--", "extra-mcp")
    lived.run("remove", "--all")
    assert lived.git("status", "--porcelain", "-uall").splitlines() == [
        " M .claude/commands/renew.md",
        "?? .agents/skills/export/SKILL.md",
        "?? .agents/skills/export/assets/logo.bin",
        "?? .agents/skills/export/notes.md",
        "?? .agents/skills/export/scripts/run.sh",
        "?? .agents/skills/new/SKILL.md",
        "?? .everyagent/commands/renew.md",
        f"?? {CONFIG}",
    ]


def test_remove_keeps_a_source_whose_original_is_gone(lived):
    init(lived, "claude")
    lived.git("rm", "-rq", ".cursor", "opencode.jsonc")
    lived.run("sync")
    assert not lived.exists(".cursor")
    lived.run("remove", "--all")
    assert files_containing(lived, "MINE-scoped") == [".everyagent/rules/sql.md"]
    assert "holds" in table(lived, CONFIG)["mcp"]


def test_the_order_of_hosts_does_not_matter(lived):
    clones = [lived.clone(name=name) for name in ("one", "two")]
    init(clones[0], "claude", "kilo", "opencode", "copilot")
    init(clones[1], "copilot", "OpenCode", "kilo", "claude-code")
    assert clones[0].snapshot() == clones[1].snapshot()


def test_the_home_folder_is_left_alone(lived):

    (lived.home / ".codex").mkdir()
    (lived.home / ".codex/config.toml").write_text('[mcp_servers.me]\ncommand = "me"\n')
    before = snapshot(lived.home)
    init(lived)
    lived.run("sync")
    lived.run("remove", "--all")
    assert snapshot(lived.home) == before


def test_switching_a_feature_off_leaves_the_originals(lived):
    before = lived.snapshot()
    init(lived)
    lived.run("init", "--only", "instructions")
    assert not lived.exists(".gemini/commands")
    for path in (".mcp.json", ".claude/commands/renew.md", ".cursor/rules/sql.mdc"):
        assert lived.snapshot()[path] == before[path]
    assert files_containing(lived, "MINE-codex-skill")[0] == ".agents/skills/stock/SKILL.md"
