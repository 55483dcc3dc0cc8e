"""Skills, rules, commands, subagents, servers and hooks: each is adopted, or is named with the reason."""

import pytest

from tests.adoption import adopt, assert_removal_restores, notes, problems, states, subagent, write
from tests.sync import document, files_containing, skill, table

CONFIG = ".everyagent/config.toml"
SOURCE = ".agents/skills/a/SKILL.md"


@pytest.mark.parametrize(
    "links",
    [
        {".claude/skills": "-> ../.agents/skills"},
        {".claude/skills/a": "-> ../../.agents/skills/a"},
        {".claude": "-> .agents"},
    ],
)
def test_a_link_to_the_source_is_no_second_skill(repo, links):
    report = adopt(repo, {SOURCE: skill("a")} | links)
    assert files_containing(repo, "About a") == [SOURCE]
    assert {row["skills"] for row in report["hosts"].values()} == {1}
    assert repo.report("doctor")["findings"] == []
    assert_removal_restores(repo)


def test_skills_behind_a_link_are_adopted_and_stay_linked(repo):
    adopt(repo, {"skills/a/SKILL.md": skill("a"), ".claude/skills": "-> ../skills"})
    repo.write(SOURCE, skill("a", "CHANGED"))
    repo.run("sync")
    assert files_containing(repo, "CHANGED") == [SOURCE, "skills/a/SKILL.md"]
    assert (repo.root / ".claude/skills").is_symlink()


def test_a_host_that_would_skip_the_source_gets_a_copy(repo):
    files = {
        "lib/a.md": skill("a"),
        SOURCE: "-> ../../../lib/a.md",
        ".agents/skills/group/b/SKILL.md": skill("b"),
    }
    adopt(repo, files | {".everyagent/config.toml": "links = false\n"}, hosts="codex,gemini")
    assert files_containing(repo, "About a") == [".codex/skills/a/SKILL.md", "lib/a.md"]
    assert files_containing(repo, "About b") == [
        ".agents/skills/group/b/SKILL.md",
        ".gemini/skills/b/SKILL.md",
    ]


def test_a_hint_in_brackets_is_valid_yaml(repo):
    report = adopt(repo, {SOURCE: skill("a", extra="argument-hint: [VERSION]\n")})
    assert not notes(report, "invalid-skill") and not problems(repo)


def test_what_is_not_adopted_is_named(repo):
    files = {
        ".github/agents/x.md": subagent("x"),
        "opencode.json": {"agent": {"helper": {"prompt": "Help."}}, "command": {"go": {"template": "Go."}}},
        "apps/web/.claude/skills/s/SKILL.md": skill("s", extra="disable-model-invocation: true\n"),
        "svc/.cursor/rules/r.mdc": "Be careful.\n",
        ".claude/rules/x.markdown": "Odd ending.\n",
        ".claude/output-styles/terse.md": "Terse.\n",
        ".claude/settings.json": {
            "model": "opus",
            "permissions": {"deny": ["Skill"], "defaultMode": "plan"},
            "hooks": {"CwdChanged": [{"hooks": [{"type": "command", "command": "true"}]}]},
        },
        ".cursor/hooks.json": {"version": 1, "hooks": {"afterFileEdit": [{"command": "true"}]}},
    }
    report = adopt(repo, files)
    assert repo.exists(".claude/agents/x.md")
    inventory = report["inventory"]
    assert {(one["path"], one.get("key", "")) for one in inventory["unknown"]} == {
        ("opencode.json", "agent.helper"),
        ("opencode.json", "command.go"),
        (".claude/settings.json", "model"),
        (".claude/rules/x.markdown", ""),
        (".claude/output-styles/terse.md", ""),
    }
    assert {item["name"]: item["code"] for item in inventory["items"] if not item["is_source"]} == {
        "apps/web: s": "nested",
        "svc: r": "nested",
        "deny Skill": "not-portable",
        "defaultMode plan": "not-portable",
        "CwdChanged: true": "not-portable",
        "afterFileEdit: true": "not-portable",
    }
    assert "6 not delivered to some host, 5 not understood" in repo.run("status").stdout
    assert "`agent.helper` in opencode.json" in repo.run("status", "--inventory").stdout
    assert_removal_restores(repo)


@pytest.mark.parametrize(
    ("path", "content"),
    [
        (".claude/agents/bad.md", "---\nname: bad\ntools: [a,\n---\nBody.\n"),
        (".claude/skills/bad/SKILL.md", "---\nname: bad\n"),
        (".agents/skills/bad/SKILL.md", "---\nname: bad\n"),
        (".cursor/rules/bad.mdc", b"caf\xe9\n"),
        (".gemini/commands/bad.toml", "prompt = \n"),
        (".mcp.json", '{"mcpServers": {oops'),
        (".claude/settings.json", "{oops}"),
        (".kiro/settings/mcp.json", "[oops"),
    ],
)
def test_a_broken_file_is_named_and_left_and_the_rest_is_adopted(repo, path, content):
    report = adopt(repo, {path: content, ".claude/agents/good.md": subagent("good")})
    assert any(path in f"{note['names']} {note['text']}" for note in notes(report, "unreadable"))
    assert repo.snapshot()[path] == repo.before[path]
    assert repo.exists(".opencode/agents/good.md")
    assert_removal_restores(repo)


CONFLICTS = {
    "command": {".claude/commands/x.md": "FIRST\n", ".opencode/commands/x.md": "SECOND\n"},
    "skill": {
        ".claude/skills/x/SKILL.md": skill("x", "FIRST"),
        ".opencode/skills/x/SKILL.md": skill("x", "SECOND"),
    },
    "source": {
        ".claude/skills/x/SKILL.md": skill("x", "FIRST"),
        ".agents/skills/x/SKILL.md": skill("x", "SECOND"),
    },
    "server": {
        ".mcp.json": {"mcpServers": {"x": {"command": "FIRST"}}},
        ".cursor/mcp.json": {"mcpServers": {"x": {"command": "SECOND"}}},
    },
}


@pytest.mark.parametrize("kind", CONFLICTS)
@pytest.mark.parametrize("winner", ["FIRST", "SECOND"])
def test_a_conflict_is_settled_by_prefer_and_the_other_version_is_saved(repo, kind, winner):
    report = adopt(repo, CONFLICTS[kind])
    assert "--prefer HOST" in notes(report, "conflict")[0]["remedy"]
    assert not problems(repo)
    second_host = {"server": "cursor", "source": "codex"}.get(kind, "opencode")
    report = repo.report("init", "--prefer", "claude" if winner == "FIRST" else second_host)
    assert not notes(report, "conflict") and not notes(report, "own-version")
    [saved] = files_containing(repo, "SECOND" if winner == "FIRST" else "FIRST")
    assert saved.startswith(".everyagent/originals/")
    assert set(states(repo, "x").values()) == {"delivered"}
    repo.run("sync", "--check")
    assert_removal_restores(repo)


def test_the_selected_hosts_decide(repo):
    report = adopt(repo, CONFLICTS["server"], hosts="claude,codex")
    assert table(repo, ".codex/config.toml")["mcp_servers"]["x"]["command"] == "FIRST"
    assert files_containing(repo, "SECOND") == [".cursor/mcp.json"]
    assert [(note["host"], note["names"]) for note in notes(report, "unselected-version")] == [("", ["x"])]
    assert not notes(report, "conflict")


def test_versions_that_mean_the_same_are_no_conflict(repo):
    files = {
        ".claude/commands/x.md": "---\ndescription: One\n---\nRead .claude/skills/a for\n$ARGUMENTS.\n",
        ".gemini/commands/x.toml": 'description = "Two"\nprompt = "Read .gemini/skills/a for {{args}}."\n',
        ".claude/skills/a/SKILL.md": skill("a"),
        ".cursor/skills/a/SKILL.md": "---\r\ndescription: 'About a'\r\nname: a\r\n---\r\n\r\nDo it.\r\n",
    }
    assert not notes(adopt(repo, files), "conflict")
    assert all(repo.snapshot()[path] == repo.before[path] for path in files)


def test_a_move_is_printed_by_name_however_many_files_change(repo):
    write(repo, {f".codex/skills/s{number}/SKILL.md": skill(f"s{number}") for number in range(20)})
    said = repo.run("init", "--host=claude,codex").stdout
    for path in (f".codex/skills/s{number}/SKILL.md" for number in range(20)):
        assert f"moved {path} to .everyagent/originals/{path}\n" in said


def test_what_github_reads_stays_and_copilot_is_told_to_skip_claudes_copy(repo):
    files = {".github/instructions/x.instructions.md": '---\napplyTo: "**"\n---\nRULE\n'}
    adopt(repo, files | {".github/agents/r.agent.md": subagent("r")}, hosts="claude,copilot")
    assert repo.snapshot().items() >= repo.before.items()
    assert document(repo, ".claude/rules/x.md").fields == {"excludeAgent": "coding-agent"}


def test_one_hook_in_two_hosts_spellings_is_one_hook(repo):
    def settings(matcher, command):
        return {
            "hooks": {
                "PostToolUse": [{"matcher": matcher, "hooks": [{"type": "command", "command": command}]}]
            }
        }

    files = {
        ".claude/settings.json": settings("Edit|Write", 'sh "$CLAUDE_PROJECT_DIR"/fmt.sh'),
        ".codex/hooks.json": settings("^apply_patch$", 'sh "$(git rev-parse --show-toplevel)/fmt.sh"'),
    }
    adopt(repo, files)
    assert [hook["matcher"] for hook in table(repo, CONFIG)["hooks"].values()] == ["Edit|Write"]
    assert repo.report("init")["adopted"] == []


def test_a_subagent_keeps_its_abilities_or_each_loss_is_named(repo):
    files = {
        ".github/agents/lead.agent.md": subagent("lead", "tools: [read, agent, docs/*, githubRepo]\n"),
        ".opencode/agents/ops.md": subagent("ops", "permission: {bash: {'*': ask, ls: allow}}\n"),
    }
    report = adopt(repo, files, hosts="claude")
    assert document(repo, ".claude/agents/lead.md").fields["tools"] == "Read, Agent, mcp__docs"
    losses = {note["names"][0]: note["text"] for note in notes(report, "changed")}
    assert losses["lead"].endswith("Copilot CLI: githubRepo") and "without bash" in losses["ops"]


@pytest.mark.parametrize(
    ("name", "slug"), [("Releaser", "releaser"), ("Release Manager", "release-manager"), ("发布", "ship")]
)
def test_gemini_gets_a_subagents_name_as_a_slug_and_the_source_keeps_its_own(repo, name, slug):
    report = adopt(repo, {".claude/agents/ship.md": subagent(name)}, hosts="claude,gemini")
    assert document(repo, ".gemini/agents/ship.md").fields["name"] == slug
    assert f"it is called `{slug}`" in notes(report, "changed")[0]["text"]
    repo.write(".gemini/agents/ship.md", subagent(slug, body="EDITED").replace("Reviews", "Ships"))
    repo.run("sync", "--pull")
    source = document(repo, ".everyagent/agents/ship.md")
    assert (source.fields, source.body) == ({"name": name, "description": "Ships"}, "EDITED")


def test_a_subagent_without_text_is_named_for_codex_which_would_drop_it(repo):
    adopt(repo, {".claude/agents/x.md": subagent("x", body="")}, hosts="claude,codex")
    assert states(repo, "x") == {"claude": "delivered", "codex": "not delivered unsupported"}


def test_a_name_and_its_slug_are_one_subagent(repo):
    files = {".claude/agents/ship.md": subagent("Releaser"), ".gemini/agents/ship.md": subagent("releaser")}
    assert not notes(adopt(repo, files), "conflict")
    assert document(repo, ".everyagent/agents/ship.md").fields["name"] == "Releaser"
    assert repo.snapshot().items() >= repo.before.items()


def test_codex_gets_a_subagent_whose_limit_it_need_not_enforce_and_a_setting_sends_the_rest(repo):
    files = {
        ".claude/agents/writer.md": subagent("writer", "tools: Read, Edit, Bash\n"),
        ".claude/agents/reader.md": subagent("reader", "tools: Read, Grep\n"),
    }
    assert adopt(repo, files, hosts="codex")["hosts"]["codex"]["agents"] == 1
    assert states(repo, "reader") == {"codex": "not delivered unsupported"}
    repo.write(CONFIG, repo.read(CONFIG) + "[host.codex]\nignore_tool_limits = true\n")
    repo.run("sync")
    assert table(repo, ".codex/agents/reader.toml")["sandbox_mode"] == "read-only"


def test_a_placeholder_for_a_key_becomes_a_variable(repo):
    servers = {
        "a": {"command": "a", "args": ["--api-key", "<api key>"], "env": {"A_KEY": "PUT_YOUR_KEY_HERE"}},
        "b": {"type": "http", "url": "https://b.invalid", "headers": {"Authorization": "Bearer your-token"}},
        "c": {"command": "c", "env": {"C_KEY": "hereford-8f3a"}},
    }
    report = adopt(repo, {".mcp.json": {"mcpServers": servers}}, "--without=docs")
    declared = table(repo, CONFIG)["mcp"]
    assert declared["a"] == {
        "command": "a",
        "args": ["--api-key", "${A_API_KEY}"],
        "env": {"A_KEY": "${A_KEY}"},
    }
    assert declared["b"]["headers"] == {"Authorization": "Bearer ${B_TOKEN}"}
    assert "literal token" in notes(report, "not-portable")[0]["text"] and "c" not in declared
    assert repo.snapshot()[".mcp.json"] == repo.before[".mcp.json"]
