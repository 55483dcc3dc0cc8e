import json

import pytest

from tests.sync import files_containing, init, table

CONFIG = ".everyagent/config.toml"


def test_rules_from_two_hosts_reach_each_other_but_an_allow_stays(lived):
    init(lived, "claude", "opencode", "codex")
    config = table(lived, CONFIG)
    assert config["permissions"] == {"deny": ["Read(./.env)", "Bash(rm -rf:*)", "Bash(terraform apply*)"]}
    assert config["host"] == {"claude": {"permissions": {"allow": ["Bash(make check:*)"]}}}
    assert files_containing(lived, "make check:") == [
        ".claude/settings.json",
        CONFIG,
        ".everyagent/lock.json",
    ]
    assert table(lived, "opencode.jsonc")["permission"] == {
        "bash": {"terraform apply*": "deny", "rm -rf *": "deny"},
        "read": {".env": "deny", "*/.env": "deny"},
    }
    assert 'pattern=["rm", "-rf"], decision="forbidden"' in lived.read(".codex/rules/everyagent.rules")


def test_a_rule_that_is_deleted_goes_everywhere(lived):
    init(lived, "claude", "opencode")
    lived.write(CONFIG, lived.read(CONFIG).replace(', "Bash(terraform apply*)"', ""))
    lived.run("sync")
    assert files_containing(lived, "terraform") == []


def test_a_weaker_rule_never_outranks_a_stricter_one_where_the_last_match_wins(repo):
    original = '{"permission": {"bash": {"*": "ask", "git push --force*": "deny"}}}'
    repo.write("opencode.json", original)
    init(repo, "opencode")
    repo.write(CONFIG, repo.read(CONFIG) + 'allow = ["Bash(git *)"]\nask = ["Bash(git push *)"]\n')
    repo.run("sync")
    assert [*table(repo, "opencode.json")["permission"]["bash"]] == [
        "*",
        "git *",
        "git push *",
        "git push --force*",
    ]
    repo.run("remove", "--all")
    assert repo.read("opencode.json") == original


def test_a_rule_with_exceptions_or_a_blanket_answer_stays_with_its_host(repo):
    rules = {"bash": {"*": "deny", "git *": "deny", "git status": "allow"}, "read": "ask"}
    repo.write("opencode.json", json.dumps({"permission": rules}))
    repo.write(".claude/settings.json", '{"permissions": {"deny": ["Read(./.env)"]}}')
    assert "NOT enforced: opencode.json has one answer" in init(repo, "claude", "opencode").stdout
    assert table(repo, CONFIG)["permissions"] == {"deny": ["Read(./.env)"]}
    assert table(repo, "opencode.json")["permission"] == rules


@pytest.mark.parametrize(
    ("host", "rule"),
    [("codex", "Bash(make test)"), ("codex", "Bash(git * main)"), ("opencode", "Edit(src/*.ts)")],
)
def test_an_allow_that_would_widen_is_withheld(repo, host, rule):
    repo.write(CONFIG, f'[permissions]\nallow = ["{rule}"]\n')
    assert f"allow {rule}: not delivered" in init(repo, host).stdout
    assert sorted(repo.snapshot()) == [CONFIG, ".everyagent/lock.json"]


def test_codexs_own_rules_are_adopted_and_left_alone(repo):
    repo.write(
        ".codex/rules/team.rules", 'prefix_rule(pattern = ["gh", ["pr", "repo"]], decision = "forbidden")\n'
    )
    before = repo.snapshot()
    init(repo, "claude")
    assert table(repo, ".claude/settings.json")["permissions"] == {
        "deny": ["Bash(gh pr *)", "Bash(gh repo *)"]
    }
    repo.run("remove", "--all")
    assert repo.snapshot() == before


def test_a_mistyped_rule_is_refused(repo):
    repo.write(CONFIG, '[permissions]\ndeny = ["rm -rf"]\n')
    assert "'rm -rf' is not a rule; write Bash(COMMAND)" in repo.run("sync", expect=2).stderr


def test_cursor_gets_no_wider_rule_and_always_both_its_lists(repo):
    init(repo, "cursor")
    start, before = repo.read(CONFIG), repo.snapshot()
    allow = 'allow = ["Bash(ls *)", "Bash(git status *)", "Bash(make)", "Bash(npm:x *)", "Edit(*.md)"]\n'
    deny = 'deny = ["Bash(rm:*)", "Read(./.env)", "mcp__tracker"]\n'
    allowed, denied = ["Shell(ls)", "Write(**/*.md)"], ["Shell(rm)", "Read(.env)", "Mcp(tracker:*)"]
    for rules, lists in [(deny, ([], denied)), (allow + deny, (allowed, denied)), (allow, (allowed, []))]:
        repo.write(CONFIG, f"{start}[permissions]\n{rules}")
        repo.run("sync")
        assert table(repo, ".cursor/cli.json") == {"permissions": {"allow": lists[0], "deny": lists[1]}}
        repo.run("sync", "--check")
    repo.write(CONFIG, start)
    repo.run("sync")
    assert repo.snapshot() == before


def test_cursors_rules_are_adopted_with_their_meaning(repo):
    rules = {
        "allow": ["Shell(curl:*)"],
        "deny": ["Shell(rm)", "Read(.env*)", "Read(/etc/passwd)", "Mcp(a:b)"],
    }
    repo.write(".cursor/cli.json", json.dumps({"permissions": rules}))
    init(repo, "claude", "cursor")
    assert table(repo, CONFIG)["permissions"] == {"deny": ["Bash(rm *)", "Read(./.env*)", "mcp__a__b"]}
    assert table(repo, ".cursor/cli.json") == {"permissions": rules}
