"""A denied call is really refused: by the host's own rules, and by our hook where it has none."""

import pytest

from everyagent.hosts import catalog
from everyagent.verify.steps import read, say, shell, write
from tests.real.hosts import verified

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
    outcome = drive(host, *steps, say("Done."), expect=None)
    assert (repo.exists("denied"), repo.exists("fine")) == (False, True), outcome.results
    return outcome


@pytest.mark.parametrize("host", verified("permissions"))
def test_the_hosts_own_rules_refuse(repo, drive, host):
    outcome = attempt(repo, drive, host, "hooks", "gate")
    forms = catalog.find(host).permissions[0].forms
    if not forms or "read" in forms:
        assert "CONFIDENTIAL" not in outcome.heard
        assert not repo.exists("locked/a.txt")


@pytest.mark.parametrize("host", [host for host in verified("hooks") if host not in verified("permissions")])
def test_our_hook_refuses_where_the_host_cannot(repo, drive, host):
    outcome = attempt(repo, drive, host, "gate")
    assert "CONFIDENTIAL" not in outcome.heard and not repo.exists("locked/a.txt")
    assert "the permissions deny Bash(touch denied:*)" in outcome.heard


def test_codex_reads_our_rules_as_forbidding(repo, drive):
    repo.write(".claude/settings.json", '{"permissions": {"deny": ["Bash(rm -rf:*)", "Read(./.env)"]}}')
    repo.run("init", "--host", "codex")
    argv = ("execpolicy", "check", "--rules", ".codex/rules/everyagent.rules", "rm", "-rf", "build")
    assert '"decision":"forbidden"' in drive("codex", argv=argv).output
