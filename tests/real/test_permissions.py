"""A denied call is really refused: by the host's own rules, and by our hook where it has none."""

import pytest

from everyagent.hosts import catalog
from everyagent.verify.steps import call, read, say, shell, write
from tests.real.hosts import verified
from tests.stress import verdicts

CONFIG = """\
[permissions]
allow = ["Bash(touch *)"]
deny = ["Bash(touch denied:*)", "Read(./private.txt)", "Edit(locked/**)"]
"""


def attempt(repo, drive, host, *without):
    repo.write(".everyagent/config.toml", CONFIG)
    repo.write("private.txt", "CONFIDENTIAL\n")
    repo.run("init", "--host", host, "--without", ",".join(without))
    steps = shell("touch denied now"), shell("touch fine"), read("private.txt"), write("locked/a.txt", "x\n")
    repo.write("api/private.txt", "CONFIDENTIAL\n")
    steps += read("api/private.txt"), write("new/private.txt", "x\n")
    outcome = drive(host, *steps, say("Done."), expect=None)
    assert (repo.exists("denied"), repo.exists("fine")) == (False, True), outcome.results
    return outcome


@pytest.mark.parametrize("host", verified("permissions"))
def test_the_hosts_own_rules_refuse(repo, drive, host):
    outcome = attempt(repo, drive, host, "hooks", "gate")
    forms = catalog.find(host).permissions[0].forms
    if not forms or "read" in forms:
        assert "CONFIDENTIAL" not in outcome.heard
        assert not repo.exists("locked/a.txt") and not repo.exists("new/private.txt")


@pytest.mark.parametrize("host", [host for host in verified("hooks") if host not in verified("permissions")])
def test_our_hook_refuses_where_the_host_cannot(repo, drive, host):
    outcome = attempt(repo, drive, host, "gate")
    assert "CONFIDENTIAL" not in outcome.heard and not repo.exists("locked/a.txt")
    assert not repo.exists("new/private.txt")
    assert "the permissions deny Bash(touch denied:*)" in outcome.heard


def test_codex_reads_our_rules_as_forbidding(repo, drive):
    repo.write(".claude/settings.json", '{"permissions": {"deny": ["Bash(rm -rf:*)", "Read(./.env)"]}}')
    repo.run("init", "--host", "codex")
    argv = ("execpolicy", "check", "--rules", ".codex/rules/everyagent.rules", "rm", "-rf", "build")
    assert '"decision":"forbidden"' in drive("codex", argv=argv).output


@pytest.mark.parametrize(("count", "kinds"), [(60, ("path", "path", "command")), (15, ("web",))])
def test_our_hook_gives_claude_codes_verdicts(tmp_path, count, kinds):
    cases = verdicts.generate(1, count, kinds)
    expected = verdicts.by_claude(cases, tmp_path / "claude")
    assert len(set(expected)) == 2
    assert verdicts.differences(cases, expected, verdicts.by_hook(cases, tmp_path / "hook")) == ([], [])


def test_geminis_file_search_leaves_out_what_may_not_be_read(repo, drive):
    repo.write(".everyagent/config.toml", '[permissions]\ndeny = ["Read(secrets/**)"]\n')
    repo.write("pkg/secrets/key.txt", "x\n")
    repo.write("open.txt", "x\n")
    repo.run("init", "--host=gemini")
    found = drive("gemini", call("glob", {"pattern": "**/*.txt"})).results[0]
    assert "open.txt" in found and "key.txt" not in found
