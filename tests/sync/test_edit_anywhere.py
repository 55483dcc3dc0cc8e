"""Plain `sync` carries a change from wherever it was made: in the clone that made it, and in any other."""

import json

import pytest

from tests.sync import files_containing, init, replace, skill, table

pytestmark = pytest.mark.slow

CONFIG, SETTINGS = ".everyagent/config.toml", ".claude/settings.json"
SOURCE, COPY = ".agents/skills/a/SKILL.md", ".claude/skills/a/SKILL.md"
COMMAND = ".claude/commands/ship.md"
SETUP = """\
[mcp.tracker]
command = "tracker"
[permissions]
allow = ["Bash(make *)"]
deny = ["Bash(rm *)"]
"""


@pytest.fixture
def team(repo):
    repo.write("AGENTS.md", "Be brief.\n")
    repo.write(SOURCE, skill("a", "first"))
    repo.write(".agents/skills/a/notes.md", "Notes.\n")
    repo.write(".everyagent/rules/sql.md", "No SELECT star.\n")
    repo.write(COMMAND, "Ship it.\n")
    repo.write(CONFIG, SETUP)
    init(repo, "claude", "codex", "opencode")
    repo.commit()
    return repo


@pytest.fixture(params=["at once", "after a commit", "in a new clone"])
def later(request, team):
    """Returns the clone in which `sync` runs, once a change has been made in `team` without it."""

    def clone():
        if request.param != "at once":
            team.commit("Without sync")
            team.write("README.md", "Unrelated.\n")
            team.commit()
        return team.clone() if request.param == "in a new clone" else team

    return clone


def change_json(repo, path, change):
    data = json.loads(repo.read(path))
    change(data)
    repo.write(path, json.dumps(data, indent=2))


def assert_settled(repo):
    """Nothing is left to do, here or in a clone of the result."""
    repo.run("sync", "--check")
    repo.commit()
    repo.run("sync")
    assert repo.git("status", "--porcelain") == ""
    other = repo.clone(name="check")
    other.run("sync", "--check")
    other.run("sync")
    assert other.git("status", "--porcelain") == ""


@pytest.mark.parametrize("path", [SOURCE, COPY])
def test_an_edit_on_either_side_reaches_the_other_and_not_the_lockfile(team, later, path):
    replace(team, path, "first", "second")
    repo = later()
    repo.run("sync", "--check", expect=1)
    said = repo.run("sync").stdout
    assert files_containing(repo, "second") == [SOURCE, COPY]
    assert (f"{COPY}: the edit is now in {SOURCE}" in said) == (path == COPY)
    assert "lock" not in repo.git("status", "--porcelain")
    assert_settled(repo)


def test_an_edit_of_the_teams_own_file_is_carried_again_and_again(team, later):
    replace(team, COMMAND, "Ship it", "Ship it twice")
    team.run("sync")
    team.commit()
    replace(team, COMMAND, "twice", "thrice")
    repo = later()
    repo.run("sync")
    assert {COMMAND, ".everyagent/commands/ship.md"} < {*files_containing(repo, "thrice")}
    assert_settled(repo)


def test_a_change_on_both_sides_stops(team, later):
    replace(team, SOURCE, "first", "one")
    replace(team, COPY, "first", "other")
    repo = later()
    before = repo.snapshot()
    assert f"{SOURCE} has changed too" in repo.run("sync", expect=1).stdout
    assert repo.snapshot() == before


def test_an_edit_of_gathered_rules_goes_to_its_rule(team):
    replace(team, ".codex/config.toml", "No SELECT star", "No SELECT at all")
    team.run("sync")
    assert team.read(".everyagent/rules/sql.md") == "No SELECT at all.\n"


def test_additions_are_shared_and_block_nothing_before(team, later):
    change_json(team, ".mcp.json", lambda data: data["mcpServers"].update(maps={"command": "maps"}))
    team.write(".claude/skills/b/SKILL.md", skill("b"))
    team.write(".claude/skills/a/more.md", "More.\n")
    repo = later()
    repo.run("sync", "--check")
    said = repo.run("sync").stdout
    assert "mcp maps: new, and now shared" in said
    assert "maps" in table(repo, ".codex/config.toml")["mcp_servers"]
    assert repo.exists(".agents/skills/b/SKILL.md") and repo.exists(".agents/skills/a/more.md")
    assert_settled(repo)
    repo.run("remove", "--all")
    assert list(table(repo, ".mcp.json")["mcpServers"]) == ["maps"]
    assert repo.exists(".claude/skills/b/SKILL.md")


def test_an_addition_can_be_kept_to_its_host(team):
    team.write(CONFIG, 'unshared = ["skills:b"]\n' + team.read(CONFIG))
    team.write(".claude/skills/b/SKILL.md", skill("b"))
    assert "the config keeps it to its host" in team.run("sync").stdout
    assert not team.exists(".agents/skills/b")


def test_what_an_unselected_host_has_gained_is_left_alone(team):
    team.write(".gemini/commands/x.toml", 'prompt = "Hello"\n')
    team.run("sync")
    assert not team.exists(".everyagent/commands/x.md")


def test_a_new_allow_rule_stays_with_its_host_and_a_token_stays_in_its_file(team):
    token = "ghp" + "_Zx81mQv4TnB7cLp2Wd9KsY3hRf6GjA5eUo0i"
    change_json(team, SETTINGS, lambda data: data["permissions"]["allow"].append("Bash(curl *)"))
    server = {"command": "gh", "env": {"TOKEN": token}}
    change_json(team, ".mcp.json", lambda data: data["mcpServers"].update(gh=server))
    team.run("sync")
    assert "curl" not in team.read("opencode.json") + team.read(".codex/rules/everyagent.rules")
    assert files_containing(team, token) == [".mcp.json"]


def test_a_removed_server_and_permission_stay_removed(team, later):
    change_json(team, ".mcp.json", lambda data: data["mcpServers"].clear())
    change_json(team, SETTINGS, lambda data: data["permissions"]["allow"].clear())
    repo = later()
    said = repo.run("sync").stdout
    assert "mcp tracker: stays removed" in said and "Still there for codex, opencode" in said
    assert {".mcp.json", SETTINGS}.isdisjoint(
        files_containing(repo, "tracker") + files_containing(repo, "make")
    )
    assert "tracker" in table(repo, ".codex/config.toml")["mcp_servers"]
    assert_settled(repo)


def test_other_commands_do_not_put_it_back_and_adding_it_again_works(team):
    change_json(team, ".mcp.json", lambda data: data["mcpServers"].clear())
    team.run("mcp", "add", "maps", "--", "maps")
    assert list(table(team, ".mcp.json")["mcpServers"]) == ["maps"]
    change_json(team, ".mcp.json", lambda data: data["mcpServers"].update(tracker={"command": "tracker"}))
    team.run("sync")
    assert "skip" not in team.read(CONFIG)
    assert sorted(table(team, ".mcp.json")["mcpServers"]) == ["maps", "tracker"]


def test_a_rule_that_only_one_host_had_leaves_the_config(repo):
    repo.write(SETTINGS, '{"permissions": {"allow": ["Bash(curl *)"]}}\n')
    init(repo, "claude", "codex")
    repo.write(SETTINGS, "{}\n")
    repo.run("sync")
    assert files_containing(repo, "curl") == []


def test_a_loosened_answer_is_not_carried_to_other_hosts(team):
    change_json(team, "opencode.json", lambda data: data["permission"]["bash"].update({"rm *": "allow"}))
    team.run("sync")
    assert table(team, "opencode.json")["permission"]["bash"]["rm *"] == "allow"
    assert table(team, SETTINGS)["permissions"] == {"allow": ["Bash(make *)"], "deny": ["Bash(rm *)"]}
    assert_settled(team)


def test_a_deleted_file_of_the_teams_stays_deleted_but_a_copy_comes_back(team, later):
    (team.root / COMMAND).unlink()
    (team.root / COPY).unlink()
    repo = later()
    assert "commands ship: stays removed" in repo.run("sync").stdout
    assert repo.exists(COPY) and not repo.exists(COMMAND)
    assert_settled(repo)


def test_the_copies_of_a_deleted_source_go(team, later):
    team.git("rm", "-rq", ".agents/skills/a", ".everyagent/commands")
    replace(team, CONFIG, '[mcp.tracker]\ncommand = "tracker"\n', "")
    repo = later()
    assert {COPY, COMMAND} < {one["path"] for one in repo.report("sync", "--check", expect=1)["drift"]}
    repo.run("sync")
    assert files_containing(repo, "first") + files_containing(repo, "Ship it") == []
    assert not repo.exists(".mcp.json")
    assert_settled(repo)


def test_files_that_git_puts_back_are_no_edit(team):
    replace(team, SOURCE, "first", "second")
    team.run("mcp", "add", "maps", "--", "maps")
    team.git("reset", "--hard")
    replace(team, SOURCE, "first", "third")
    team.run("sync")
    assert team.git("status", "--porcelain").split() == ["M", SOURCE, "M", COPY]


def test_another_branchs_server_is_not_taken_for_a_removed_one(team):
    team.git("checkout", "-qb", "other")
    team.run("mcp", "add", "maps", "--", "maps")
    team.commit()
    team.git("checkout", "-q", "main")
    team.write(CONFIG, team.read(CONFIG) + '[mcp.maps]\ncommand = "maps"\n')
    team.run("sync")
    assert "maps" in table(team, ".mcp.json")["mcpServers"]


def test_an_adoption_that_git_undid_leaves_the_original(team):
    team.write(".claude/skills/b/SKILL.md", skill("b"))
    team.commit()
    team.run("sync")
    team.git("reset", "--hard")
    team.git("clean", "-fd")
    team.run("sync")
    assert team.exists(".claude/skills/b/SKILL.md")


def test_a_shallow_clone_sees_drift_and_does_not_guess(team):
    replace(team, COPY, "first", "second")
    team.commit()
    shallow = team.clone("--depth=1", "--no-local")
    shallow.run("sync", "--check", expect=1)
    assert "does not show which side changed" in shallow.run("sync", expect=1).stdout
    shallow.run("sync", "--pull")
    assert "second" in shallow.read(SOURCE)


def test_a_new_clone_can_remove_everything(repo):
    repo.write(SOURCE, skill("a"))
    repo.write(".mcp.json", '{"mcpServers": {}}\n')
    repo.write(CONFIG, 'hosts = ["claude", "codex", "opencode"]\nwithout = ["gate"]\n' + SETUP)
    before = repo.snapshot()
    repo.run("sync")
    repo.commit()
    clone = repo.clone()
    clone.run("remove", "--all")
    assert clone.snapshot() == before


def test_the_gates_remedy_works_for_an_edited_copy(repo):
    repo.write(SOURCE, skill("a", "first"))
    repo.run("init", "--host=claude")
    repo.git("add", "-A")
    repo.git("commit", "-qm", "Set up")
    replace(repo, COPY, "first", "second")
    repo.write(".everyagent/hook.sh", "exit 0\n")
    assert "Run `everyagent sync`" in repo.call("git", "commit", "-am", "Edit", expect=1).output
    assert "backup: " in repo.run("sync").stdout
    repo.git("commit", "-am", "Edit")
    assert "second" in repo.read(SOURCE)


def test_the_gate_sees_a_new_source_that_changed_after_sync(repo):
    repo.run("init", "--host=claude")
    repo.commit()
    repo.write(SOURCE, skill("a", "first"))
    repo.run("sync")
    replace(repo, SOURCE, "first", "second")
    repo.git("add", "-A")
    assert COPY in repo.call("git", "commit", "-m", "Add", expect=1).output


def test_a_note_is_printed_when_it_is_new(team):
    team.write(".everyagent/agents/x.md", "---\ndescription: d\ntools: Read\n---\nLook.\n")
    assert "Notes" in team.run("sync").stdout
    assert team.run("sync").stdout == "Everything is up to date.\n"
    assert team.report("sync")["notes"]


def test_a_hook_that_the_team_removed_is_not_run_for_that_host_by_ours(repo):
    hook = {"type": "command", "command": "./lint.sh"}
    repo.write(SETTINGS, json.dumps({"hooks": {"SessionStart": [{"hooks": [hook]}]}}))
    repo.run("init", "--host=claude,codex")
    change_json(repo, SETTINGS, lambda data: data["hooks"]["SessionStart"].pop(0))
    assert "hooks lint: stays removed where it was removed. Still there for codex" in repo.run("sync").stdout
    assert table(repo, CONFIG)["host"]["claude"]["skip"] == ["hooks:lint"]
    assert_settled(repo)


def test_the_teams_own_wording_stays_when_its_edit_is_carried(repo):
    rule = ".cursor/rules/style.mdc"
    repo.write(rule, "---\ndescription: \nglobs: \nalwaysApply: true\n---\nSee [more](more.txt). First.\n")
    repo.write(".cursor/rules/more.txt", "More.\n")
    repo.write(".mcp.json", '{"mcpServers": {"a": {"type": "stdio", "command": "First", "env": {}}}}\n')
    init(repo, "claude", "cursor")
    repo.commit()
    for path in (rule, ".mcp.json"):
        replace(repo, path, "First", "Second")
    edited = repo.read(rule), repo.read(".mcp.json")
    repo.run("sync")
    assert (repo.read(rule), repo.read(".mcp.json")) == edited
    assert "Second" in repo.read(".claude/rules/style.md") and "Second" in repo.read(".cursor/mcp.json")
    assert_settled(repo)
