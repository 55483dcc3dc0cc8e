"""A pack's skill on the real hosts: listed once, new after `update`, old after `rollback`."""

import json

import pytest

from everyagent.hosts import catalog
from tests.real.hosts import HOSTS

HOSTS_WITH_SKILLS = [host for host in HOSTS if (user := catalog.find(host).user) and user.skills]


def release(repo, version):
    """The version is in the name too, because some hosts list no descriptions."""
    repo.call("rm", "-rf", "../kit")
    for name in ("steady", f"only-{version}"):
        repo.write(
            f"../kit/{name}/SKILL.md", f"---\nname: {name}\ndescription: MARK-{name}-{version}\n---\nGo.\n"
        )


@pytest.mark.parametrize("host", HOSTS_WITH_SKILLS)
def test_each_host_follows_the_active_generation(repo, drive, host):
    def versions_seen():
        request = json.dumps(drive(host).turns[0].body)
        assert request.count("MARK-steady") <= 1
        return [v for v in ("v1", "v2") if f"only-{v}" in request or f"MARK-steady-{v}" in request]

    release(repo, "v1")
    repo.run("pack", "add", "../kit", "--host", ",".join(HOSTS_WITH_SKILLS))
    release(repo, "v2")
    repo.run("pack", "update")
    assert versions_seen() == ["v2"]
    repo.run("pack", "rollback")
    assert versions_seen() == ["v1"]
