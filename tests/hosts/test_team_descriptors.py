"""A team adds or amends a host under .everyagent/hosts/."""

import re
from pathlib import Path

import pytest

from tests.hosts.project import write_sources
from tests.sync import document, files_containing, init, table

GUIDE = Path(__file__).parents[2] / "docs/adding-a-host.md"


def features(repo, host):
    return next(row["features"] for row in repo.report("hosts")["hosts"] if row["id"] == host)


def test_the_guides_example_adds_a_host(repo):
    write_sources(repo).write(
        ".everyagent/hosts/acme.toml", re.search(r"```toml\n(.*?)```", GUIDE.read_text(), re.S)[1]
    )
    init(repo, "acme")
    assert document(repo, ".acme/rules/forms.md").fields == {"files": ["web/**/*.tsx", "**/*.css"]}
    assert document(repo, ".acme/prompts/mend.md").body == "Mend {{input}}. MARK-mend"
    assert table(repo, ".acme/settings.json")["servers"]["wiki"]["type"] == "http"
    assert files_containing(repo, "MARK-ship") == [".agents/skills/ship/SKILL.md"]
    assert features(repo, "acme")["rules"] == "documented"
    repo.run("remove", "--host", "acme")
    assert not repo.exists(".acme")


def test_changing_a_built_in_host_moves_its_files_and_ends_its_verified_status(repo):
    init(write_sources(repo), "qwen")
    repo.write(".everyagent/hosts/qwen.toml", '[[rules]]\npath = ".qwen/policy/{name}.md"\n')
    repo.run("sync")
    assert files_containing(repo, "MARK-tone") == [".everyagent/rules/tone.md", ".qwen/policy/tone.md"]
    assert (features(repo, "qwen")["rules"], features(repo, "qwen")["skills"]) == ("documented", "verified")


@pytest.mark.parametrize(
    ("descriptor", "cause"),
    [
        ('name = "Acme"\n[run]\nprogram = "x"\n', "cannot set `run`"),
        ('name = "Acme"\n[[rules]]\npath = "r/{name}.md"\nglob_key = "x"\n', "glob_key"),
        ('[[rules]]\npath = "r/{name}.md"\n', "`name`"),
        ('name = "Acme"\nsettings.gate = [{ path = "~/a.json", key = ["token"], value = 1 }]\n', "outside"),
        ('version = 2\nname = "Acme"\n', "newer everyagent"),
    ],
)
def test_a_bad_descriptor_is_named_and_nothing_is_written(repo, descriptor, cause):
    repo.write(".everyagent/hosts/acme.toml", descriptor)
    before = repo.snapshot()
    output = init(repo, "acme", expect=2).output
    assert ".everyagent/hosts/acme.toml" in output
    assert cause in output
    assert repo.snapshot() == before


def test_a_descriptor_cannot_lead_outside_the_project(repo):
    write_sources(repo).write(
        ".everyagent/hosts/acme.toml", 'name = "Acme"\n[[rules]]\npath = "../out/{name}.md"\n'
    )
    assert "outside" in init(repo, "acme", expect=None).output
    assert not repo.exists("../out")
