import json

import pytest

from tests.sync import files_containing, init, table

CONFIG = ".everyagent/config.toml"
SETTINGS = ".claude/settings.json"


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
        "edit": {".env": "deny", "*/.env": "deny"},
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
    [
        ("qwen", "Bash(make test)"),
        ("grok", "Bash(make)"),
        ("opencode", "Write(src/**)"),
        ("opencode", "mcp__*"),
        ("codex", "Bash(make test)"),
        ("codex", "Bash(git * main)"),
        ("opencode", "Edit(src/*.ts)"),
    ],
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
    allowed = ["Shell(ls)", "Shell(git:status *)", "Write(**/*.md)"]
    denied = ["Shell(rm)", "Read(**/.env)", "Write(**/.env)", "Mcp(tracker:*)"]
    for rules, lists in [(deny, ([], denied)), (allow + deny, (allowed, denied)), (allow, (allowed, []))]:
        repo.write(CONFIG, f"{start}[permissions]\n{rules}")
        repo.run("sync")
        assert table(repo, ".cursor/cli.json") == {"permissions": {"allow": lists[0], "deny": lists[1]}}
        repo.run("sync", "--check")
    repo.write(CONFIG, start)
    repo.run("sync")
    assert repo.snapshot() == before


def test_cursors_rules_are_adopted_with_their_meaning(repo):
    allow = ["Shell(curl:*)", "WebFetch(*.example.com)"]
    deny = [
        "Shell(rm)",
        "Shell(git:push*)",
        "Write(.env*)",
        "Write(dist/**)",
        "Read(/etc/passwd)",
        "Mcp(a:b)",
    ]
    repo.write(".cursor/cli.json", json.dumps({"permissions": {"allow": allow, "deny": deny}}))
    repo.write(".cursor/permissions.json", '{"terminalAllowlist": ["cargo build"], "mcpAllowlist": ["a:*"]}')
    before = repo.snapshot()
    init(repo, "claude", "cursor")
    config = table(repo, CONFIG)
    assert config["permissions"]["deny"] == [
        "Bash(rm *)",
        "Bash(git push*)",
        "Edit(/.env*)",
        "Edit(/dist/**)",
        "mcp__a__b",
    ]
    allowed = ["Bash(curl *)", "WebFetch(domain:*.example.com)", "Bash(cargo build *)"]
    assert config["host"]["cursor"]["permissions"]["allow"] == allowed
    assert before.items() <= repo.snapshot().items()
    assert "mcpAllowlist a:*" in repo.run("status", "--inventory").stdout


def test_a_rule_that_claude_code_would_not_consult_gets_one_that_it_does(repo):
    rules = {"allow": ["Write(src/**)"], "deny": ["Write(dist/**)", "mcp__a__b(repo:x)"]}
    repo.write(SETTINGS, json.dumps({"permissions": rules}))
    init(repo, "claude")
    assert table(repo, CONFIG)["permissions"] == {"deny": ["Write(dist/**)"]}
    repo.write(CONFIG, repo.read(CONFIG).replace('"Write(dist/**)"', '"Write(dist/**)", "write(out/**)"'))
    repo.run("sync")
    rules["deny"] += ["Edit(dist/**)", "Edit(out/**)"]
    assert table(repo, SETTINGS)["permissions"] == rules


def test_a_command_that_is_a_prefix_in_qwen_is_one_everywhere(repo):
    repo.write(".qwen/settings.json", '{"permissions": {"deny": ["Bash(rm -rf)"]}}')
    init(repo, "claude", "qwen")
    assert table(repo, SETTINGS)["permissions"] == {"deny": ["Bash(rm -rf *)"]}
    assert table(repo, ".qwen/settings.json")["permissions"] == {"deny": ["Bash(rm -rf)"]}


def test_web_rules_are_adopted_and_reach_each_host_or_are_named(repo):
    denied = ["WebFetch(domain:*.example.com)", "WebSearch"]
    repo.write(SETTINGS, json.dumps({"permissions": {"deny": denied}}))
    notes = repo.report("init", "--host=claude,codex,cursor,gemini,opencode")["notes"]
    assert table(repo, CONFIG)["permissions"] == {"deny": denied}
    assert table(repo, ".cursor/cli.json")["permissions"]["deny"] == ["WebFetch(*.example.com)"]
    assert table(repo, ".opencode/opencode.json")["permission"] == {"websearch": "deny"}
    assert "web_fetch|google_web_search" in repo.read(".gemini/settings.json")
    assert {note["host"] for note in notes if note["code"] == "not-enforced"} == {"codex"}


def test_ignore_files_become_read_denials_and_get_the_others(repo):
    repo.write(
        ".cursorignore", "\ufeff# Private\r\n.env*\r\n!.env.example\r\nsecrets/\r\n/data/**\r\n.claude/\r\n"
    )
    repo.write(".aiderignore", "secrets/\n/config/prod.yml\n*.pem\n!public.pem\n!.env.local")
    repo.write(".clineignore", "/*\n!src/\n")
    repo.write(".cursorindexingignore", "docs/\n")
    before = repo.snapshot()
    init(repo, "claude", "cursor", "gemini", "aider")
    patterns = [
        "secrets/**",
        "config/prod.yml",
        "*.pem",
        "!public.pem",
        ".env*",
        "!.env.example",
        "/data/**",
    ]
    denied = [f"Read({pattern})" for pattern in patterns]
    assert (
        table(repo, CONFIG)["permissions"]["deny"] == table(repo, SETTINGS)["permissions"]["deny"] == denied
    )
    lines = [
        "secrets/",
        "config/prod.yml",
        "*.pem",
        "!public.pem",
        ".env*",
        "!.env.example",
        "/data/",
    ]
    assert repo.read(".geminiignore").splitlines()[1:-1] == lines
    assert repo.read(".aiderignore").partition("begin denials\n")[2].splitlines()[:-1] == lines[4:]
    inventory = " ".join(repo.run("status", "--inventory").stdout.split())
    assert "hide the agents' own setup" in inventory and "hides everything but" in inventory
    repo.run("sync", "--check")
    repo.run("remove", "--all")
    assert repo.snapshot() == before


def test_an_exception_in_an_ignore_file_opens_nothing_that_another_host_denies(repo):
    repo.write(SETTINGS, '{"permissions": {"deny": ["Read(.env.*)"]}}')
    repo.write(".cursorignore", ".env*\n!.env.example\n")
    init(repo, "claude", "cursor")
    assert table(repo, CONFIG)["permissions"] == {"deny": ["Read(.env.*)", "Read(.env*)"]}
