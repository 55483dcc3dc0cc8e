"""One person's additions: `config.local.toml` and `*.local.md`, which never show in git."""

import pytest

from tests.sync import files_containing, skill, table

pytestmark = pytest.mark.slow

LOCAL = ".everyagent/config.local.toml"
RULE = ".everyagent/rules/me.local.md"
SERVER = '[mcp.notes]\ncommand = "MINE-server"\n'


@pytest.fixture
def team(repo):
    repo.write("AGENTS.md", "Use pnpm.\n")
    repo.write(".agents/skills/ship/SKILL.md", skill("ship"))
    repo.write(".everyagent/rules/tone.md", "Be brief.\n")
    repo.run("init", "--host=claude,codex,opencode")
    repo.commit()
    return repo


def sync_unseen(repo):
    """Syncs, and checks that git sees nothing, and that the next run has nothing to do."""
    output = repo.run("sync").output
    assert repo.git("status", "--porcelain") == ""
    assert repo.report("sync")["changes"] == []
    repo.run("sync", "--check")
    return output


def add_to_config(repo, text):
    repo.write(".everyagent/config.toml", repo.read(".everyagent/config.toml") + text)


def test_a_rule_reaches_each_host_and_goes_without_a_trace(team):
    before, exclude = team.snapshot(), team.read(".git/info/exclude")
    team.write(RULE, "MINE-rule\n")
    sync_unseen(team)
    copies = [".claude/rules/me.local.md", RULE, ".opencode/rules/me.local.md", "AGENTS.override.md"]
    assert files_containing(team, "MINE-rule") == copies
    assert "Use pnpm." in team.read("AGENTS.override.md")
    (team.root / RULE).unlink()
    sync_unseen(team)
    assert (team.snapshot(), team.read(".git/info/exclude")) == (before, exclude)


def test_the_copy_of_the_instructions_follows_them(team):
    team.write(RULE, "MINE-rule\n")
    team.run("sync")
    team.write("AGENTS.md", team.read("AGENTS.md").replace("pnpm", "yarn"))
    team.git("commit", "-qam", "Use yarn")
    assert "AGENTS.override.md: out of date" in team.run("sync", "--check", expect=1).output
    sync_unseen(team)
    assert "Use yarn." in team.read("AGENTS.override.md")
    team.clone().run("sync", "--check")


def test_a_persons_own_file_keeps_its_text(team):
    team.write(".git/info/exclude", "AGENTS.override.md\n")
    team.write("AGENTS.override.md", "Call me Sam.\n")
    team.write(RULE, "MINE-rule\n")
    sync_unseen(team)
    assert "MINE-rule" in team.read("AGENTS.override.md") and "pnpm" not in team.read("AGENTS.override.md")
    (team.root / RULE).unlink()
    sync_unseen(team)
    assert team.read("AGENTS.override.md") == "Call me Sam.\n"


def test_a_server_is_named_where_only_a_tracked_file_could_take_it(team):
    team.write(LOCAL, SERVER)
    output = sync_unseen(team)
    assert files_containing(team, "MINE-server") == [LOCAL, ".mcp.json", ".opencode/opencode.jsonc"]
    assert "codex: mcp notes: not delivered: a personal addition would have to change .codex/config" in output


def test_a_file_passes_to_the_team_in_one_run(team):
    team.write(LOCAL, SERVER)
    team.run("sync")
    add_to_config(team, '\n[mcp.wiki]\nurl = "https://wiki.invalid/mcp"\n')
    assert "ignores" not in team.run("sync").output
    team.git("add", "-A")
    team.git("commit", "-qm", "Add the wiki")
    assert list(table(team.clone(), ".mcp.json")["mcpServers"]) == ["wiki"]
    sync_unseen(team)


def test_a_pull_may_bring_a_file_of_the_same_name(team):
    team.write(LOCAL, SERVER)
    team.run("sync")
    other = team.clone()
    add_to_config(other, '\n[mcp.notes]\ncommand = "TEAMS"\n')
    other.run("sync")
    other.commit()
    team.git("pull", "-q", other.root, "main")
    assert "rename yours" in sync_unseen(team)
    assert files_containing(team, "MINE-server") == [LOCAL]


def test_an_added_host_gets_the_teams_setup_until_the_team_selects_it(team):
    team.write(LOCAL, 'hosts = ["cursor"]\n')
    assert "not delivered" not in sync_unseen(team)
    assert "Be brief." in team.read(".cursor/rules/tone.mdc")
    team.run("init", "--host=cursor")
    team.git("add", "-A")
    team.git("commit", "-qm", "Select Cursor")
    assert team.clone().exists(".cursor/rules/tone.mdc")
    sync_unseen(team)


def test_every_host_can_be_added(team):
    hosts = [host["id"] for host in team.report("hosts")["hosts"]]
    before = team.snapshot()
    team.write(LOCAL, f"hosts = {hosts}\n{SERVER}")
    team.write(RULE, "MINE-rule\n")
    assert "would have to change AGENTS.md" in sync_unseen(team)
    (team.root / LOCAL).unlink()
    (team.root / RULE).unlink()
    sync_unseen(team)
    assert team.snapshot() == before


def test_commands_and_subagents_go_by_their_plain_names(team):
    team.write(".everyagent/commands/standup.local.md", "Sum up yesterday.\n")
    team.write(".everyagent/agents/scout.local.md", "---\ndescription: Looks around\n---\nLook.\n")
    assert "init" not in sync_unseen(team)
    assert team.exists(".claude/commands/standup.md") and team.exists(".codex/agents/scout.toml")
    assert team.report("init")["adopted"] == []


@pytest.mark.parametrize(
    ("path", "text", "message"),
    [
        (LOCAL, '[gate]\nsecrets = "off"\n', "cannot set `gate`"),
        (LOCAL, '[permissions]\nallow = ["Bash(rm *)"]\n', "cannot set `permissions`"),
        (LOCAL, 'without = ["hooks"]\n', "cannot set `without`"),
        (LOCAL, '[host.claude]\nwithout = ["permissions"]\n', "cannot set `host`"),
        (LOCAL, 'hosts = ["cursr"]\n', "config.local.toml: There is no host"),
        (LOCAL, "[mcp.notes]\n", "config.local.toml: [mcp.notes]"),
        (LOCAL, "hosts = [", "config.local.toml"),
        (
            ".everyagent/agents/free.local.md",
            "---\ndescription: Free\nnative: {opencode: {permission: allow}}\n---\nGo.\n",
            "cannot set `native`",
        ),
    ],
)
def test_bad_additions_stop_sync_but_no_commit(team, path, text, message):
    team.write(path, text)
    before = team.snapshot()
    assert message in team.run("sync", expect=2).output
    assert team.snapshot() == before
    team.write("AGENTS.md", "Be kind.\n" + team.read("AGENTS.md"))
    team.git("commit", "-qam", "Add an instruction")


def test_committed_additions_are_not_read(team):
    team.write(LOCAL, SERVER + '[gate]\nsecrets = "off"\n')
    team.write(RULE, "MINE-rule\n")
    team.commit()
    clone = team.clone()
    assert "git tracks it" in sync_unseen(clone)
    assert files_containing(clone, "MINE-") == [LOCAL, RULE]


def test_a_hand_edit_is_kept_and_stops_nothing(team):
    team.write(RULE, "MINE-rule\n")
    team.run("sync")
    team.write(".claude/rules/me.local.md", "EDITED\n")
    assert "edited by hand" in sync_unseen(team)
    assert files_containing(team, "EDITED") == [".claude/rules/me.local.md"]
    (team.root / ".claude/rules/me.local.md").unlink()
    sync_unseen(team)
    assert "MINE-rule" in team.read(".claude/rules/me.local.md")


def test_a_sync_in_another_worktree_leaves_them_hidden(team):
    team.write(RULE, "MINE-rule\n")
    team.run("sync")
    team.git("worktree", "add", "-q", "../other")
    team.run("sync", cwd="../other")
    assert team.git("status", "--porcelain") == ""


def test_remove_all_leaves_only_the_sources(team):
    exclude = team.read(".git/info/exclude")
    team.write(LOCAL, 'hosts = ["cursor"]\n' + SERVER)
    team.write(RULE, "MINE-rule\n")
    team.run("sync")
    assert "it is your own" in team.run("remove", "--all").output
    assert files_containing(team, "MINE-") == [LOCAL, RULE]
    assert not team.exists(".cursor") and team.read(".git/info/exclude") == exclude
