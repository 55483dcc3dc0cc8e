import shutil

import pytest

from tests.company import CONFIG, FILES, change_policy, configure, extend, new_repo
from tests.scratch import Repo
from tests.sync import files_containing, replace, skill, table

pytestmark = pytest.mark.slow

REVIEW = ".agents/skills/review/SKILL.md"


def origins(repo):
    items = repo.report("status", "--inventory")["items"]
    return {f"{item['feature']}:{item['name']}": item["origin"] for item in items}


def test_the_whole_setup_arrives_and_a_clone_needs_no_source(repo, policy):
    repo.write("AGENTS.md", "This is the billing service.\n")
    output = extend(repo, policy.url)
    for shown in ("tracker-mcp", "allows Bash(touch *)", "greet.sh is new", "test ! -e unlicensed"):
        assert shown in output
    assert "British English" in repo.read(".codex/config.toml") and "billing" in repo.read("AGENTS.md")
    assert "version one" in repo.read(".claude/skills/review/SKILL.md")
    assert table(repo, ".claude/settings.json")["permissions"]["deny"] == ["Bash(touch denied:*)"]
    assert "Releases" in repo.run("docs", "search", "Tuesdays").stdout
    inherited = {item for item, origin in origins(repo).items() if origin == "policy"}
    assert inherited >= {"skills:review", "commands:ship", "agents:auditor", "mcp:tracker", "hooks:greet"}
    assert origins(repo)["instructions:AGENTS.md"] == ""
    assert "From policy" in repo.run("doctor", expect=None).stdout
    shutil.rmtree(policy.root)
    clone = repo.clone()
    clone.run("sync", "--check")
    assert "greet.sh" in clone.run("sync").stdout  # The clone shows a hook before it trusts it.
    assert clone.git("status", "--porcelain") == ""


def test_staying_current(repo, policy):
    extend(repo, policy.url)
    repo.run("pack", "outdated", "--project")
    (policy.root / ".everyagent/commands/ship.md").unlink()
    change_policy(policy)
    [standing] = repo.report("pack", "outdated", "--project", expect=1)["sources"]
    assert (standing["state"], standing["latest"]) == ("behind", policy.git("rev-parse", "HEAD").strip())
    before = repo.snapshot()
    repo.run("sync")
    assert "+Review it, version two." in repo.run("pack", "update", "--project", "--dry-run").stdout
    assert repo.snapshot() == before
    output = repo.run("pack", "update", "--project").stdout
    assert "mcp:tracker runs" in output and "hooks:greet runs" not in output
    assert "tracker-next" in repo.read(".mcp.json") and not files_containing(repo, "Ship the branch")
    repo.run("pack", "outdated", "--project")
    repo.git("add", "-A")
    repo.git("commit", "-qm", "Update the policy")
    repo.clone().run("sync", "--check")


def test_a_newer_tag_counts_as_behind(repo, policy):
    policy.git("tag", "-a", "-m", "One", "v1.9")
    extend(repo, f"{policy.url}#v1.9")
    change_policy(policy)
    repo.run("pack", "outdated", "--project")
    policy.git("tag", "v1.10")
    assert "policy --ref v1.10" in repo.run("pack", "outdated", "--project", expect=1).stdout
    repo.run("pack", "update", "--project", "policy", "--ref", "v1.10")
    assert table(repo, CONFIG)["extends"] == [f"{policy.url}#v1.10"] and "two" in repo.read(REVIEW)


@pytest.mark.parametrize(
    ("path", "old", "new"), [(REVIEW, "one", "mine"), (CONFIG, "touch denied", "touch nothing")]
)
def test_an_edit_of_the_copy_is_drift_and_force_restores_the_pinned_version(repo, policy, path, old, new):
    extend(repo, policy.url)
    before = repo.snapshot()
    change_policy(policy)
    replace(repo, path, old, new)
    assert f"{path}: edited by hand" in repo.run("sync", "--check", expect=1).stdout
    assert "--force" in repo.run("sync", expect=2).stderr
    [backup] = repo.report("sync", "--force")["backups"]
    assert new in repo.read(backup) and repo.snapshot() == before


@pytest.mark.parametrize(
    ("path", "old", "new"),
    [(".claude/skills/review/SKILL.md", "one", "mine"), (".mcp.json", "tracker-mcp", "my-tracker")],
)
def test_an_edit_in_a_host_is_not_carried_into_the_copy(repo, policy, path, old, new):
    extend(repo, policy.url)
    replace(repo, path, old, new)
    assert "comes from policy" in repo.run("sync", expect=1).stdout
    assert files_containing(repo, new) == [path]


def test_the_projects_own_item_wins(repo, policy):
    repo.write(".claude/skills/review/SKILL.md", skill("review", "Our own way."))
    repo.write(".mcp.json", '{"mcpServers": {"tracker": {"command": "our-tracker"}}}')
    assert "not taken: skills:review" in extend(repo, policy.url)
    change_policy(policy)
    repo.run("pack", "update", "--project")
    assert "Our own way" in repo.read(REVIEW) and "our-tracker" in repo.read(".codex/config.toml")
    assert (origins(repo)["skills:review"], origins(repo)["mcp:tracker"]) == ("", "")


def test_items_are_switched_off_and_on_and_an_edited_one_is_kept(repo, policy):
    extend(repo, policy.url)
    skip = 'skip = ["skills:review", "commands:ship", "mcp:tracker"]'
    configure(repo, skip)
    replace(repo, REVIEW, "one", "mine")
    repo.run("sync", "--check", expect=1)
    repo.run("sync")
    assert "mine" in repo.read(".claude/skills/review/SKILL.md")
    assert not files_containing(repo, "Ship the branch") and files_containing(repo, "tracker-mcp") == [CONFIG]
    replace(repo, CONFIG, skip, "")
    repo.run("sync")
    assert repo.exists(".claude/commands/ship.md") and "mine" in repo.read(REVIEW)
    repo.run("sync", "--check")


def test_a_blocking_check_goes_only_by_skip(repo, policy):
    repo.write(CONFIG, 'version = 1\n[gate]\njunk = "off"\n')
    assert "overrules your gate:junk" in extend(repo, policy.url)
    repo.write("notes.bak", "x")
    repo.git("add", "notes.bak")
    assert "does not belong in git" in repo.call("git", "commit", "-m", "Add", expect=1).output
    repo.git("reset", "-q")
    configure(repo, 'skip = ["gate:junk"]')
    repo.git("commit", "-qam", "Allow junk")
    repo.git("add", "notes.bak")
    repo.git("commit", "-qm", "Add")
    repo.write("unlicensed", "x")
    repo.git("add", "unlicensed")
    assert "licence" in repo.call("git", "commit", "-m", "Add", expect=1).output


def test_what_has_no_effect_is_explained(repo, policy):
    repo.write(CONFIG, 'version = 1\nskip = ["skills:reveiw"]\n[gate]\njunk = "off"\n')
    extend(repo, policy.url)
    output = repo.run("doctor", expect=None).stdout
    assert "Did you mean 'skills:review'?" in output and "overrules your gate:junk" in output
    assert "out of `extends`" in repo.run("pack", "remove", "--project", "policy", expect=2).stderr
    assert '"mcp:tracker" to `skip`' in repo.run("mcp", "remove", "tracker", expect=2).stderr
    replace(repo, CONFIG, '"skills:reveiw"', '"skills:review", "gate:junk"')
    repo.run("sync")
    assert "extends" not in {found["check"] for found in repo.report("doctor", expect=None)["findings"]}


def test_a_denial_removed_from_every_host_stays_a_stated_departure(repo, policy):
    extend(repo, policy.url, hosts="claude")
    replace(repo, ".claude/settings.json", '"Bash(touch denied:*)"', "")
    repo.run("sync")
    assert table(repo, CONFIG)["host"]["claude"]["skip"] == ["permissions:deny Bash(touch denied:*)"]
    repo.run("sync", "--check")


def test_a_source_may_extend_another_but_not_in_a_cycle(repo, policy, tmp_path):
    team = new_repo(tmp_path / "team", {CONFIG: 'extends = ["../policy"]\n', "AGENTS.md": "Team text.\n"})
    assert (
        "Run `everyagent sync` there"
        in repo.run("init", "--host=codex", "--extends=../team", expect=2).stderr
    )
    team.run("init", "--host=claude")
    extend(repo, team.root, hosts="codex")
    assert table(repo, CONFIG)["extends"] == ["../team"] and not files_containing(repo, str(tmp_path))
    assert [repo.read(".codex/config.toml").count(text) for text in ("British", "Team text")] == [1, 1]
    assert "touch" in repo.read(".codex/rules/everyagent.rules")
    for source in ("../project", "."):
        assert "cycle" in policy.run("init", "--host=codex", "--extends", source, expect=2).stderr


def test_the_later_of_two_setups_wins_until_it_is_taken_out(repo, policy, tmp_path):
    files = {
        f"web/{REVIEW}": skill("review", "The web way."),
        f"web/{CONFIG}": '[mcp.tracker]\ncommand = "web-mcp"\n',
    }
    new_repo(tmp_path / "teams", files).commit()
    web = f"file://{tmp_path}/teams#main:web"
    extend(repo, policy.url, "--extends", web)
    assert "web way" in repo.read(REVIEW) and "web-mcp" in repo.read(".mcp.json")
    replace(repo, CONFIG, f'"{web}"', "")
    repo.run("sync")
    assert "version one" in repo.read(REVIEW) and not files_containing(repo, "web-mcp")


def test_remove_takes_out_what_was_inherited(repo, policy):
    extend(repo, policy.url)
    repo.run("remove", "--all")
    assert repo.snapshot() == {}


def test_for_a_person(policy, tmp_path):
    home = Repo(tmp_path / "home", tmp_path / "home")
    home.write(".claude/CLAUDE.md", "Call me Captain.\n")
    home.write(".codex/config.toml", "")
    output = home.run("init", "--global", "--extends", policy.url).stdout
    assert "hooks:greet, which works only in a project" in output
    assert "British" in home.read(".codex/AGENTS.md") and "Captain" in home.read(".codex/AGENTS.md")
    assert "touch denied" in home.read(".claude/settings.json")
    change_policy(policy)
    home.run("pack", "outdated", expect=1)
    home.run("pack", "update")
    assert "version two" in home.read(".claude/skills/review/SKILL.md")
    home.run("sync", "--global", "--check")


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({CONFIG: 'requires = "99.1"\nnew_key = 1\n'}, "needs everyagent 99.1 or newer"),
        ({CONFIG: "requires = 1.5\n"}, "release number"),
        ({CONFIG: "[mcp.x]\n"}, "In the extended setup 'policy'"),
        ({CONFIG: "inherited = 3\n"}, "[inherited]"),
        ({"AGENTS.md": "Be kind.\U000e0068\U000e0069\n"}, "invisible text: 'hi'"),
        ({CONFIG: '[hooks.a]\nevent = "session-start"\ncommand = "echo \\u202E"\n'}, "order in which"),
    ],
)
def test_a_bad_source_changes_nothing(repo, tmp_path, files, message):
    new_repo(tmp_path / "policy", FILES | files)
    assert message in repo.run("init", "--host=codex", "--extends=../policy", expect=2).stderr
    assert repo.snapshot() == {}


def test_what_cannot_travel_is_named(repo, policy):
    policy.write("api/AGENTS.md", "About the API.\n")
    policy.write("tools/lint.sh", "true\n")
    replace(policy, CONFIG, "test ! -e unlicensed", "sh tools/lint.sh")
    policy.write(".agents/skills/review/.env", "PASSWORD=hunter2\n")
    output = extend(repo, policy.root)
    assert all(name in output for name in ("api/AGENTS.md", "tools/lint.sh, which", "review/.env"))
    assert not files_containing(repo, "hunter2")


def test_the_pins_cannot_name_a_file_outside_the_sources(repo, policy):
    extend(repo, policy.url)
    replace(repo, ".everyagent/extends.json", ".everyagent/scripts/greet.sh", "src/main.py")
    assert "not a source" in repo.run("sync", expect=2).stderr
