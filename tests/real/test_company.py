"""A policy repository reaches the real hosts of projects that extend it."""

import pytest

from everyagent.verify.steps import say, shell
from tests.company import extend, new_repo, publish_policy
from tests.real.test_verify import states, verify

HOSTS = ["claude", "codex", "opencode", "gemini"]
OWN_FILES = {
    "empty": {},
    "with-agents-md": {"AGENTS.md": "This is the billing service.\n"},
    "with-claude-md": {"CLAUDE.md": "This is the shop's front end.\n"},
}


@pytest.mark.parametrize("name", OWN_FILES)
def test_the_policy_arrives(tmp_path, name):
    project = new_repo(tmp_path / name, OWN_FILES[name])
    extend(project, publish_policy(tmp_path).url, hosts=",".join(HOSTS))
    for host_id, host in verify(project, HOSTS).items():
        for item in [("rules", "policy-instructions"), ("skills", "review"), ("mcp", "tracker")]:
            assert states(host)[item] == "arrived", (host_id, item)


@pytest.mark.parametrize("host", HOSTS)
def test_the_policys_denial_is_refused(repo, drive, tmp_path, host):
    extend(repo, publish_policy(tmp_path).url, hosts=host)
    outcome = drive(host, shell("touch denied now"), shell("touch fine"), say("Done."), expect=None)
    assert (repo.exists("denied"), repo.exists("fine")) == (False, True), outcome.results
