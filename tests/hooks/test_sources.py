"""What an agent is told when it edits the setup."""

from tests.hooks.agent import Agent


def test_a_write_to_a_source_or_to_the_teams_own_file_asks_for_sync(repo):
    repo.write("CLAUDE.md", "Be brief.\n")
    repo.run("init", "--host=claude,codex")
    agent = Agent(repo, "claude")
    for path in ("CLAUDE.md", "AGENTS.md", ".everyagent/rules/new.md", ".agents/skills/a/SKILL.md"):
        assert agent.write_event("pre-tool", path) == {}
        assert "everyagent sync" in agent.write_event("post-tool", path)["additionalContext"]
    assert agent.write_event("post-tool", "src/a.md") == {}


def test_a_clone_that_has_not_run_sync_knows_the_copies(project):
    project.commit()
    agent = Agent(project.clone(), "claude")
    agent.send("session-start")
    reason = agent.write_event("pre-tool", ".claude/skills/deploy/SKILL.md")["permissionDecisionReason"]
    assert "Edit .agents/skills/deploy/SKILL.md instead" in reason
    assert agent.write_event("pre-tool", ".claude/settings.json") == {}
