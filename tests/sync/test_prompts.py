"""Rules, commands and subagents."""

import pytest

from tests.sync import document, files_containing, init, table

RULE, COMMAND, AGENT = (f".everyagent/{kind}/x.md" for kind in ("rules", "commands", "agents"))


@pytest.mark.parametrize("scope", ["globs: *.ts, src/**/*.{ts,tsx}", "Paths:\n- '*.ts'\n- src/**/*.{ts,tsx}"])
def test_a_scope_is_native_where_it_can_be_and_visible_elsewhere(repo, scope):
    repo.write(RULE, f"---\n{scope}\n---\nBODY\n")
    init(repo, "qwen", "cursor", "copilot", "codex", "opencode", "hermes")
    assert document(repo, ".qwen/rules/x.md").fields == {"paths": ["**/*.ts", "src/**/*.{ts,tsx}"]}
    assert (
        repo.read(".cursor/rules/x.mdc")
        == "---\nglobs: **/*.ts,src/**/*.{ts,tsx}\nalwaysApply: false\n---\nBODY\n"
    )
    assert document(repo, ".github/instructions/x.instructions.md").fields == {
        "applyTo": "**/*.ts,src/**/*.{ts,tsx}"
    }
    visible = "files that match `*.ts`, `src/**/*.{ts,tsx}`"
    assert files_containing(repo, visible) == [".codex/config.toml", ".opencode/rules/x.md", "AGENTS.md"]


def test_an_on_demand_rule_is_a_pointer_where_the_host_would_always_load_it(repo):
    repo.write(RULE, "---\ndescription: Releasing\non-demand: true\n---\nBODY\n")
    init(repo, "claude", "cursor")
    assert files_containing(repo, "BODY") == [".cursor/rules/x.mdc", RULE]
    assert RULE in repo.read(".claude/rules/x.md")


def test_a_rule_for_one_host(repo):
    repo.write(RULE, "---\nhosts: copilot-cli\n---\nBODY\n")
    init(repo, "claude", "copilot", "codex")
    assert files_containing(repo, "BODY") == [RULE, ".github/instructions/x.instructions.md"]


def test_commands_get_each_hosts_placeholder(repo):
    body = 'Fix $ARGUMENTS with """ and \\n, then $1.'
    repo.write(
        ".everyagent/commands/git/fix.md", f"---\ndescription: Use when: red\nmodel: big\n---\n{body}\n"
    )
    output = init(repo, "claude", "gemini", "codex").stdout
    assert document(repo, ".claude/commands/git/fix.md").fields == {
        "description": "Use when: red",
        "model": "big",
    }
    prompt = body.replace("$ARGUMENTS", "{{args}}") + "\n"
    assert table(repo, ".gemini/commands/git/fix.toml") == {"description": "Use when: red", "prompt": prompt}
    assert document(repo, ".codex/skills/git-fix/SKILL.md").fields == {
        "name": "git-fix",
        "description": "Use when: red",
    }
    assert "codex, gemini: commands git/fix: `$1`" in output
    assert "it goes without `model`" in output


def test_text_never_becomes_a_shell_command(repo):
    repo.write(COMMAND, "Explain !{rm -rf build}\n")
    repo.write(".gemini/commands/y.toml", 'prompt = "Review !{git diff}"\n')
    assert "gemini: commands x: not delivered" in init(repo, "gemini", "opencode").stdout
    assert not repo.exists(".gemini/commands/x.toml")
    assert files_containing(repo, "git diff") == [".everyagent/commands/y.md", ".gemini/commands/y.toml"]


def test_a_read_only_subagent_stays_read_only(repo):
    repo.write(AGENT, "---\ndescription: d\nTools: Read, grep, Bash(git diff:*)\ncolor: blue\n---\nLook.\n")
    output = init(repo, "gemini", "opencode", "cursor", "codex").stdout
    assert document(repo, ".gemini/agents/x.md").fields == {
        "name": "x",
        "description": "d",
        "tools": ["read_file", "grep_search"],
    }
    denied = document(repo, ".opencode/agents/x.md").fields["permission"]
    assert {*denied.values()} == {"deny"} and {"edit", "bash", "task"} <= {*denied} and "read" not in denied
    assert document(repo, ".cursor/agents/x.md").fields["readonly"] is True
    assert not repo.exists(".codex/agents") and "codex: agents x: not delivered" in output
    assert "it goes without Bash(git diff:*)" in output


@pytest.mark.parametrize(
    ("path", "content"),
    [
        (
            ".opencode/agent/x.md",
            "---\ndescription: d\nmode: subagent\ntools:\n  write: false\n  bash: false\n---\nB\n",
        ),
        (
            ".opencode/agents/x.md",
            "---\ndescription: d\npermission:\n  edit: deny\n  bash:\n    '*': ask\n---\nB\n",
        ),
        (".gemini/agents/x.md", "---\nname: x\ndescription: d\ntools: [read_file, odd_tool]\n---\nB\n"),
        (".cursor/agents/x.md", "---\ndescription: d\nreadonly: true\n---\nB\n"),
        (".github/agents/x.agent.md", "---\ndescription: d\ntools: ['read']\n---\nB\n"),
        (
            ".codex/agents/x.toml",
            'description = "d"\nsandbox_mode = "read-only"\ndeveloper_instructions = "B"\n',
        ),
    ],
)
def test_limits_survive_adoption_from_any_host(repo, path, content):
    repo.write(path, content)
    init(repo, "qwen")
    tools = document(repo, ".qwen/agents/x.md").fields["tools"]
    assert "read_file" in tools and not {"write_file", "run_shell_command"} & {*tools}
    assert repo.read(path) == content


def test_versions_that_differ_are_a_conflict_and_those_that_agree_are_merged(repo):
    repo.write(".claude/commands/same.md", "---\nargument-hint: n\n---\nDo $ARGUMENTS\n")
    repo.write(".gemini/commands/same.toml", 'description = "d"\nprompt = "Do {{args}}"\n')
    repo.write(".claude/commands/other.md", "One\n")
    repo.write(".gemini/commands/other.toml", 'prompt = "Two"\n')
    before = repo.snapshot()
    assert "commands other: conflict" in init(repo, "claude", "gemini").stdout
    assert document(repo, ".everyagent/commands/same.md").fields == {"description": "d", "argument-hint": "n"}
    assert not repo.exists(".everyagent/commands/other.md")
    assert repo.snapshot().items() >= before.items()


@pytest.mark.parametrize(
    ("path", "content", "message"),
    [
        (RULE, "---\npaths: a\nBody", "x.md:1: the front matter has no closing"),
        (RULE, "---\na: 1\npaths:\n  - a\n - b\n---\n", "x.md:5: not valid YAML"),
        (RULE, "---\nhosts: [clod]\n---\n", "no host 'clod'"),
        (RULE, "---\npaths: 3\n---\n", "`paths` must be a list"),
        (RULE, b"fine\ncaf\xe9\n", "x.md:2: not UTF-8"),
        (AGENT, "No front matter", "needs a `description`"),
    ],
)
def test_a_bad_source_is_named(repo, path, content, message):
    repo.write(path, content)
    assert message in init(repo, "claude", expect=2).stderr
    assert list(repo.snapshot()) == [path]


def test_a_file_that_is_no_subagent_is_left_alone(repo):
    repo.write(".claude/agents/README.md", "Our subagents.\n")
    assert "README.md: not adopted: it has no `description`" in init(repo, "claude").stdout
