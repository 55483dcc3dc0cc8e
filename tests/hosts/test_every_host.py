"""What must hold for every descriptor, for each host alone and for all together."""

import pytest

from everyagent.formats import structured
from everyagent.hosts import catalog
from everyagent.sync.features.prompts import source as sources
from everyagent.sync.features.prompts.translate import path_in
from tests import lived_in
from tests.hosts.project import CONFIG, SOURCES, TEXTS, write_sources
from tests.scratch import Repo
from tests.sync import document, files_containing, init, table

EACH = pytest.mark.parametrize("host", catalog.every(), ids=catalog.ids())


def written(host, feature):
    return [place for place in host.places(feature) if place.use == "write"]


def nested(key, value):
    return {key[0]: nested(key[1:], value)} if key else value


def foreign_entries(host):
    """By file: a server that is switched off, so that it is not adopted, and a key of no concern to us."""
    servers = {
        p.path: nested(p.key, {"old": {"command": "x", "disabled": True}}) for p in written(host, "mcp")
    }
    settings = [place.path for place in written(host, "permissions") if place.shape != "prefixes"]
    return {path: {"theme": "dark"} | servers.get(path, {}) for path in [*servers, *settings]}


def holds(whole, part):
    if isinstance(part, dict):
        return all(key in whole and holds(whole[key], value) for key, value in part.items())
    return whole == part


@pytest.mark.slow
@EACH
def test_sync_leaves_no_drift_and_remove_restores_the_bytes(repo, host):
    foreign = foreign_entries(host)
    write_sources(repo, SOURCES | {path: structured.write(b"", path, data) for path, data in foreign.items()})
    before = repo.snapshot()
    repo.run("init", "--host", host.id, "--without=gate")
    assert repo.report("sync")["changes"] == []
    assert all(holds(table(repo, path), data) for path, data in foreign.items())
    repo.run("remove", "--all")
    after = repo.snapshot()
    assert after | {CONFIG: None} == before | {CONFIG: None}  # that one is the user's, and now lists no host


def meaning(repo, feature, name):
    path = f".everyagent/{feature}/{name}.md"
    text = sources.read(feature, path, repo.read(path).encode())
    return text.document.body, text.document.fields.get("paths"), text.document.fields.get("on-demand")


def adoptable(host):
    """The texts that get a file of their own, which says all that the source does."""
    for feature, texts in TEXTS.items():
        for place in written(host, feature)[:1]:
            if not (getattr(place, "gathers", "") or getattr(place, "is_skill", False)):
                pointers = ["outage"] if feature == "rules" and place.on_demand is None else []
                yield from ((feature, name, place) for name in texts if name not in pointers)


@pytest.mark.slow
@EACH
def test_its_files_adopt_back_to_the_same_sources(repo, tmp_path, host):
    report = write_sources(repo).report("init", "--host", host.id, "--without=gate,hooks")
    withheld = {name for note in report["notes"] if "not delivered" in note["text"] for name in note["names"]}
    other = Repo(tmp_path / "other", repo.home)
    other.git("init", "-q")
    made = {path: data for path, (data, _) in repo.snapshot().items() if path not in SOURCES}
    write_sources(other, {path: data for path, data in made.items() if not path.startswith(".everyagent/")})
    init(other, host.id)
    for feature, name, place in adoptable(host):
        assert repo.exists(path_in(place, name)) == (name not in withheld)
        if name not in withheld:
            assert meaning(other, feature, name) == meaning(repo, feature, name)
    if other.exists(".everyagent/agents/critic.md"):
        limits = document(other, ".everyagent/agents/critic.md").fields
        assert "Bash" in limits["disallowedTools"] if "tools" not in limits else "Bash" not in limits["tools"]
    if host.mcp:
        names = ["tracker", "wiki"] if "http" in host.mcp[0].transports else ["tracker"]
        for name in names:
            assert table(other, CONFIG)["mcp"][name] == table(repo, CONFIG)["mcp"][name]
    if host.skills and files_containing(other, "MARK-ship"):
        assert other.read(".agents/skills/ship/SKILL.md") == SOURCES[".agents/skills/ship/SKILL.md"]


def problems_in(report):
    notes = [note for note in report["notes"] if "twice" in note["text"] or "hides" in note["text"]]
    return {(note["host"], note["feature"]) for note in notes if note["host"]}


def test_together_nothing_arrives_twice_and_nothing_is_hidden(repo):
    assert problems_in(write_sources(repo).report("init", "--all", "--without=gate")) == set()


def test_what_a_lived_in_repository_hides_or_repeats_is_reported(repo):
    report = lived_in.build(repo).report("init", "--all", "--without=gate")
    assert problems_in(report) == {(host, "instructions") for host in ("copilot", "grok", "minimax")}


@pytest.mark.parametrize(
    ("host", "path"),
    [
        ("junie", ".junie/guidelines.md"),
        ("roo", ".roorules"),
        ("windsurf", ".windsurfrules"),
        ("zed", ".rules"),
    ],
)
def test_a_legacy_file_is_adopted_and_stays(repo, host, path):
    repo.write(path, "Keep it small.\n")
    init(repo, host, "hermes")
    assert files_containing(repo, "Keep it small") == sorted([path, "AGENTS.md"])
    assert repo.read(path) == "Keep it small.\n"


@pytest.mark.parametrize(("front", "fields"), [("", {}), ("---\ninclusion: manual\n---\n", {"manual": True})])
def test_a_rule_with_no_mode_has_the_hosts_default(repo, front, fields):
    repo.write(".kiro/steering/tone.md", f"{front}Be brief.\n")
    init(repo, "kiro")
    found = document(repo, ".everyagent/rules/tone.md").fields
    assert {key: value for key, value in found.items() if key != "native"} == fields


def test_a_host_that_loads_only_skills_gets_the_instructions_as_one(repo):
    write_sources(repo, {"AGENTS.md": "\ufeffUse pnpm.\r\n", ".everyagent/rules/tone.md": "Be brief.\n"})
    init(repo, "skills")
    wrapped = document(repo, "skills/agents-md/SKILL.md")
    assert wrapped.fields["name"] == "agents-md"
    assert wrapped.body.startswith("Use pnpm.\n")
    assert "- Always: `.everyagent/rules/tone.md`" in wrapped.body
    repo.write("AGENTS.md", repo.read("AGENTS.md").replace("pnpm", "yarn"))
    repo.run("sync", "--check", expect=1)
    repo.run("sync")
    assert files_containing(repo, "pnpm") == []


def test_a_file_with_the_very_same_text_neither_hides_nor_repeats(repo):
    repo.write("CLAUDE.md", "Plan first.\n")
    repo.write("style.md", "Use tabs.\n")
    for name in ("AGENTS.md", "AGENT.md"):
        repo.write(name, "Use pnpm.\n")
    assert problems_in(repo.report("init", "--host=claude,vscode,zed", "--without=docs")) == set()
    repo.write("AGENTS.md", "Use pnpm. @style.md\n")
    assert problems_in(repo.report("sync")) == {("vscode", "instructions")}
    assert repo.read("AGENT.md") == repo.read("AGENTS.md")


@pytest.mark.parametrize("data", [b"caf\xe9\n", b"<!-- everyagent:begin x -->\n"])
def test_a_file_that_hides_agents_md_is_merged_whatever_it_holds(repo, data):
    repo.write("AGENTS.md", "Use pnpm.\n")
    repo.write("AGENT.md", data)
    assert problems_in(repo.report("init", "--host=zed")) == set()
    assert repo.read(".rules").startswith("Use pnpm.\n")
    assert (repo.root / "AGENT.md").read_bytes() == data
