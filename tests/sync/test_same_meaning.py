"""Rules, skills and commands apply in every host when their source says so, and no more often."""

import pytest

from tests.sync import document, files_containing, init, replace, skill, table

RULE, COMMAND = ".everyagent/rules/x.md", ".everyagent/commands/x.md"
MANUAL = "disable-model-invocation: true\n"
POLICY = {"policy": {"allow_implicit_invocation": False}}


def write(repo, files):
    for path, text in files.items():
        repo.write(path, text)


def test_a_manual_rule_stays_manual(repo):
    originals = {
        ".cursor/rules/a.mdc": "---\nalwaysApply: false\n---\nMANUAL a\n",
        ".kiro/steering/b.md": "---\ninclusion: manual\ndescription: d\n---\nMANUAL b\n",
        ".windsurf/rules/c.md": "---\ntrigger: manual\n---\nMANUAL c\n",
        ".qoder/rules/d.md": "---\ntrigger: manual\n---\nMANUAL d\n",
        ".cursor/rules/every.mdc": "---\nglobs: **/*\nalwaysApply: false\n---\nEVERY\n",
    }
    write(repo, originals)
    output = init(repo, "claude", "codex", "cursor", "kiro", "devin").stdout
    assert [path.name for path in (repo.root / ".claude/rules").iterdir()] == ["every.md"]
    assert repo.read(".claude/rules/every.md") == "EVERY\n"
    assert "MANUAL" not in repo.read(".codex/config.toml")
    assert "not delivered: the host has no rules that only the user attaches" in output
    assert document(repo, ".cursor/rules/b.mdc").fields == {"alwaysApply": False}
    assert document(repo, ".kiro/steering/a.md").fields["inclusion"] == "manual"
    assert document(repo, ".devin/rules/a.md").fields == {"trigger": "manual"}
    assert {path: repo.read(path) for path in originals} == originals


def test_githubs_rule_without_a_scope_does_not_become_always_on(repo):
    originals = {
        ".github/instructions/bare.instructions.md": "BARE\n",
        ".github/instructions/topic.instructions.md": "---\ndescription: Releasing\n---\nTOPIC\n",
    }
    write(repo, originals)
    init(repo, "copilot", "cursor")
    assert document(repo, ".cursor/rules/bare.mdc").fields == {"alwaysApply": False}
    assert document(repo, ".cursor/rules/topic.mdc").fields == {
        "description": "Releasing",
        "alwaysApply": False,
    }
    for name in ("bare", "topic"):
        repo.write(f".everyagent/rules/{name}.md", repo.read(f".everyagent/rules/{name}.md") + "MORE\n")
    repo.run("sync")
    for path, text in originals.items():
        assert repo.read(path) == text + "MORE\n"


def test_a_glob_without_a_folder_keeps_its_reach(repo):
    write(repo, {".cursor/rules/top.mdc": "---\nglobs: *.py\n---\nA\n", RULE: "---\npaths: '*.py'\n---\nB\n"})
    init(repo, "claude", "cursor", "qwen")
    assert document(repo, ".claude/rules/top.md").fields == {"paths": ["/*.py"]}
    assert document(repo, ".qwen/rules/top.md").fields == {"paths": ["*.py"]}
    assert "globs: **/*.py\n" in repo.read(".cursor/rules/x.mdc")


def test_a_packages_rules_and_skills_arrive_with_their_scope(repo):
    write(
        repo,
        {
            "web/.cursor/rules/all.mdc": "---\nalwaysApply: true\n---\nALL\n",
            "web/.cursor/rules/some.mdc": "---\nglobs: src/**/*.ts, web/lib/**\n---\nSOME\n",
            "web/.cursor/rules/manual.mdc": "HIDDEN\n",
            "web/.claude/skills/ship/SKILL.md": skill("ship"),
            "web/.claude/skills/ship/run.sh": "true\n",
            "tests/fixtures/app/.cursor/rules/x.mdc": "---\nalwaysApply: true\n---\nHIDDEN\n",
        },
    )
    init(repo, "claude", "cursor")
    assert document(repo, ".claude/rules/web-rule-all.md").fields["paths"] == ["web/**"]
    assert document(repo, ".claude/rules/web-rule-some.md").fields["paths"] == [
        "web/src/**/*.ts",
        "web/lib/**",
    ]
    assert [path.name for path in (repo.root / ".cursor/rules").iterdir()] == ["web-skill-ship.mdc"]
    assert "`web/.claude/skills/ship/SKILL.md`: About ship" in repo.read(".cursor/rules/web-skill-ship.mdc")
    assert len(files_containing(repo, "HIDDEN")) == 2 and not repo.exists(".claude/rules/web-skill-ship.md")
    items = repo.report("init")["inventory"]["items"]
    assert {item["name"] for item in items if not item["is_source"]} == {
        "web: manual",
        "tests/fixtures/app: x",
    }
    repo.commit()
    clone = repo.clone()
    replace(clone, "web/.cursor/rules/all.mdc", "ALL", "NEW")
    clone.run("sync", "--check", expect=1)
    clone.run("sync")
    assert files_containing(clone, "NEW") == [".claude/rules/web-rule-all.md", "web/.cursor/rules/all.mdc"]


def test_githubs_other_readers_get_everything_from_its_folder(repo):
    agent = "---\ndescription: d\n---\nHELPER\n"
    files = {"AGENTS.md": "See [a](docs/a.md). MAIN\n", "docs/a.md": "A\n", RULE: "RULE\n"}
    write(repo, files | {".claude/rules/theirs.md": "THEIRS\n", ".claude/agents/x.md": agent})
    init(repo, "claude", "copilot", "vscode")
    assert repo.read(".github/copilot-instructions.md") == repo.read("AGENTS.md")
    assert ".github/agents/x.agent.md" in files_containing(repo, "HELPER")
    assert document(repo, ".github/instructions/x.instructions.md").fields == {"applyTo": "**"}
    assert document(repo, ".claude/rules/x.md").fields == {"excludeAgent": "coding-agent"}
    assert (
        document(repo, ".github/instructions/theirs.instructions.md").fields["excludeAgent"] == "coding-agent"
    )
    assert repo.read(".claude/rules/theirs.md") == "THEIRS\n"
    assert table(repo, ".vscode/settings.json") == {
        "chat.instructionsFilesLocations": {".claude/rules": False},
        "chat.agentFilesLocations": {".claude/agents": False},
    }
    assert not [note for note in repo.report("sync")["notes"] if "twice" in note["text"]]
    replace(repo, ".github/copilot-instructions.md", "MAIN", "EDIT")
    replace(repo, ".github/instructions/theirs.instructions.md", "THEIRS", "OURS")
    repo.run("sync")
    assert repo.read("AGENTS.md") == "See [a](docs/a.md). EDIT\n"
    assert repo.read(".claude/rules/theirs.md") == "OURS\n"
    repo.run("remove", "--all")
    assert not repo.exists(".github") and not repo.exists(".vscode")


@pytest.mark.parametrize(("text", "other"), [("See @a.md\n", "claude"), ("Hello.\n", "crush")])
def test_no_copy_is_made_that_a_host_would_read_twice(repo, text, other):
    write(repo, {"AGENTS.md": text, "a.md": "A\n"})
    assert "not copied to .github/copilot-instructions.md" in init(repo, "copilot", other).stdout
    assert not repo.exists(".github/copilot-instructions.md")


def test_vs_code_and_devin_get_commands_as_skills(repo):
    write(repo, {".github/prompts/a.prompt.md": "PROMPT\n", ".windsurf/workflows/b.md": "FLOW\n"})
    init(repo, "vscode", "devin-desktop")
    assert table(repo, ".everyagent/config.toml")["hosts"] == ["devin", "vscode"]
    for folder in (".github/skills", ".devin/skills"):
        assert [document(repo, f"{folder}/{name}/SKILL.md").body for name in "ab"] == ["PROMPT", "FLOW"]
    assert repo.read(".github/prompts/a.prompt.md") == "PROMPT\n"
    assert not repo.exists(".github/prompts/b.prompt.md") and not repo.exists(".windsurf/workflows/a.md")


def test_a_skill_that_a_host_does_not_find_is_not_counted_as_delivered(repo):
    repo.write(".agents/skills/ops/ship/SKILL.md", skill("ship"))
    assert "zed: skills ship: not delivered" in init(repo, "zed", "vibe", "minimax").stdout
    assert repo.exists(".vibe/skills/ship/SKILL.md") and repo.exists(".minimax/skills/ship/SKILL.md")


def test_cascade_is_told_apart_and_its_limit_is_named(repo):
    write(repo, {RULE: "word " * 2500, "AGENTS.md": "Hello.\n"})
    output = init(repo, "windsurf").stdout
    assert "only its first 12,000 characters" in output and "have no Cascade" in output


def test_a_manual_skill_or_command_stays_manual(repo):
    own_policy = "policy:\n  allow_implicit_invocation: false\n"
    write(
        repo,
        {
            ".agents/skills/a/SKILL.md": skill("a", "Run ${CLAUDE_SKILL_DIR}/go.", MANUAL),
            ".agents/skills/b/SKILL.md": skill("b"),
            ".agents/skills/b/agents/openai.yaml": own_policy,
            COMMAND: f"---\n{MANUAL}---\nDeploy.\n",
        },
    )
    output = init(repo, "claude", "codex", "pi").stdout
    generated = ".agents/skills/a/agents/openai.yaml"
    assert table(repo, generated) == table(repo, ".codex/skills/x/agents/openai.yaml") == POLICY
    assert f"/{generated} linguist-generated" in repo.read(".gitattributes")
    assert document(repo, ".claude/skills/b/SKILL.md").fields["disable-model-invocation"] is True
    assert "pi: skills b: the model may start it" in output
    assert "codex, pi: skills a: `${CLAUDE_SKILL_DIR}` is not filled in" in output
    repo.commit()
    clone = repo.clone()
    clone.run("sync", "--check")
    replace(clone, ".agents/skills/a/SKILL.md", MANUAL, "")
    clone.run("sync")
    assert not clone.exists(generated)
    repo.write(generated, mine := own_policy + "interface: {display_name: Mine}\n")
    repo.run("sync")
    assert repo.read(generated) == mine
    repo.run("sync", "--check")


@pytest.mark.parametrize(
    ("path", "text"), [(COMMAND, "From $0 to $ARGUMENTS[1]."), (".opencode/commands/x.md", "From $1 to $2.")]
)
def test_single_arguments_are_numbered_as_each_host_does(repo, path, text):
    repo.write(path, f"{text}\n")
    output = init(repo, "claude", "opencode", "gemini").stdout
    assert document(repo, ".opencode/commands/x.md").body == "From $1 to $2."
    assert document(repo, ".claude/commands/x.md").body.endswith("to $ARGUMENTS[1].")
    prompt = table(repo, ".gemini/commands/x.toml")["prompt"]
    assert prompt.startswith("From $0 to $1.\n\n($0 stands for the first") and prompt.endswith("{{args}})\n")
    assert "gemini: commands x: `$0` and the like are not filled in" in output
    replace(repo, ".gemini/commands/x.toml", "From $0 to", "Only")
    repo.run("sync")
    assert document(repo, COMMAND).body == "Only $ARGUMENTS[1]."


def test_a_command_that_lands_among_the_source_skills_is_marked_as_generated(repo):
    write(repo, {".agents/skills/a/SKILL.md": skill("a"), COMMAND: "Deploy.\n", ".codex/config.toml": ""})
    (repo.root / ".codex/skills").symlink_to("../.agents/skills")
    init(repo, "codex")
    assert repo.read(".gitattributes").count("/.agents/skills/") == 1
    assert "/.agents/skills/x/SKILL.md linguist-generated" in repo.read(".gitattributes")
    repo.run("sync", "--check")
