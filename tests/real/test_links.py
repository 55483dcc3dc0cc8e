"""The hosts that are said to follow a link to a skill do, in every folder that they read."""

import pytest

from everyagent.hosts import catalog
from tests.real.test_setup import marks
from tests.sync import skill


@pytest.mark.parametrize("host", [host.id for host in catalog.every() if host.follows_skill_links])
def test_a_host_follows_a_link_in_each_of_its_folders(repo, drive, host):
    places = {f"linked{number}": place for number, place in enumerate(catalog.find(host).skills)}
    places = {name: place for name, place in places.items() if place.use != "overhear"}
    for name, place in places.items():
        repo.write(f".everyagent/skills/{name}/SKILL.md", skill(name))
        link = repo.root / place.path.format(name=name)
        link.parent.mkdir(parents=True)
        link.symlink_to(f"../../.everyagent/skills/{name}")
    repo.commit()
    heard = drive(host).heard
    assert [name for name in places if name not in heard] == []


@pytest.mark.parametrize("host", ["claude", "opencode"])
def test_an_edit_arrives_once_without_sync(repo, drive, host):
    repo.write(".everyagent/config.toml", "links = true\n")
    repo.write(".agents/skills/ship/SKILL.md", skill("ship"))
    repo.run("init", "--host=claude,opencode")
    repo.write(".agents/skills/ship/SKILL.md", "---\nname: ship\ndescription: MARK-edited\n---\nTag it.\n")
    assert marks(drive(host).turns[0].text)["edited"] == 1
