"""Today's commands open everything that the release d025aca stored."""

import json
import os
import tomllib
from importlib.metadata import version

import msgspec
import pytest

from everyagent.sessions import checkpoints
from everyagent.support import versioned
from tests.hooks.agent import Agent
from tests.released import restore
from tests.released.freeze import ORIGINALS, OWN_HOOK, PERSONAL_ORIGINALS
from tests.scratch import snapshot

PACK_STORE = ".local/share/everyagent/packs"
LOCK = ".everyagent/lock.json"


def texts(repo, folder, paths):
    return {path: repo.read(folder / path) for path in paths}


def lock_kinds(file):
    return {entry["kind"] for entry in json.loads(file.read_text())["entries"]}


def test_a_project_has_no_drift(tmp_path):
    repo = restore("project", tmp_path)
    kinds = {"file", "key", "item", "block", "made", "source", "parked", "origin", "pack", "vendored"}
    assert lock_kinds(repo.root / LOCK) == kinds
    assert "key" in lock_kinds(repo.root / ".git/everyagent/lock.json")
    before = repo.snapshot()
    repo.run("sync", "--check")
    repo.clone().run("check", "--all")
    assert repo.snapshot() == before
    repo.run("sync")
    changed = {path for path, content in repo.snapshot().items() if before.get(path) != content}
    hook_files = {".claude/settings.json", ".codex/hooks.json", ".cursor/hooks.json", ".gemini/settings.json"}
    ignore_files = {".cursorignore", ".geminiignore"}
    assert changed == {
        *ignore_files,
        ".cursor/cli.json",  # These two now also deny editing what may not be read.
        "opencode.json",
        LOCK,
        ".gitattributes",
        ".everyagent/hook.sh",
        ".opencode/plugins/everyagent.js",
        *hook_files,
    }
    assert not [path for path in hook_files if "set --" in repo.read(path)]  # No old command stays.
    assert repo.snapshot().keys() ^ before.keys() == {
        ".gitattributes",
        ".everyagent/.gitattributes",
        *ignore_files,
    }
    assert lock_kinds(repo.root / LOCK) >= {"source", "parked", "origin", "pack", "vendored"}
    repo.run("sync", "--check")
    repo.commit()
    repo.clone(name="upgraded").run("sync", "--check")


def test_the_launcher_of_a_project_still_reaches_the_hooks(tmp_path):
    agent = Agent(restore("project", tmp_path), "claude")
    agent.send("session-start")
    assert "--no-verify" in agent.before_shell("git commit -n")["permissionDecisionReason"]
    assert (
        "is generated"
        in agent.write_event("pre-tool", ".acme/skills/review/SKILL.md")["permissionDecisionReason"]
    )


def test_a_project_keeps_its_team_descriptor_and_its_pinned_pack(tmp_path):
    repo = restore("project", tmp_path)
    assert "acme" in [host["id"] for host in repo.report("hosts")["hosts"]]
    (pack,) = repo.report("pack", "list", "--project")["packs"].values()
    assert (pack["origin"]["source"], list(pack["skills"])) == ("https://example.invalid/kit.git", ["review"])
    repo.run("pack", "verify", "--project")
    assert repo.exists(".acme/skills/review/SKILL.md")
    repo.run("pack", "remove", "kit", "--project")
    assert not repo.exists(".acme/skills/review") and not repo.exists(".agents/skills/review")


def test_remove_restores_the_originals_of_a_project(tmp_path):
    repo = restore("project", tmp_path)
    assert not all(map(repo.exists, ORIGINALS))
    repo.run("remove", "--all")
    assert texts(repo, repo.root, ORIGINALS) == ORIGINALS
    assert not repo.exists(LOCK) and not repo.exists(".gemini")


def test_a_personal_setup_has_no_drift_and_can_be_removed(tmp_path):
    repo = restore("personal", tmp_path)
    assert "body" in set().union(*map(lock_kinds, repo.home.rglob("lock.json")))
    repo.run("sync", "--global", "--check")
    assert "Be brief." in repo.read(repo.home / ".codex/AGENTS.md")
    repo.run("remove", "--global", "--all")
    assert texts(repo, repo.home, PERSONAL_ORIGINALS) == PERSONAL_ORIGINALS
    assert not repo.exists(repo.home / ".codex/AGENTS.md")


def test_documents_are_listed_searched_and_updated(tmp_path):
    repo = restore("memory", tmp_path)
    listed = repo.report("docs", "list")["documents"]
    assert [(one["id"], one["status"], one["paths"]) for one in listed] == [
        ("use-mysql", "superseded", []),
        ("use-postgres", "accepted", ["db/**"]),
    ]
    (found,) = repo.report("docs", "search", "postgres")["documents"]
    repo.run("docs", "check")
    repo.run("docs", "update", found["id"], "--revision", found["revision"], "--status=deprecated")
    assert repo.report("docs", "show", "use-postgres")["status"] == "deprecated"


def test_notes_reach_the_brief_and_checkpoints_are_kept(tmp_path):
    repo = restore("memory", tmp_path)
    assert repo.report("handoff")["notes"] == ["The flaky test is not ours.", "Ask Sam about the index."]
    repo.run("checkpoint")
    head = repo.git("rev-parse", "HEAD").strip()
    stored = [(one["branch"], one["head"], one["changed"]) for one in checkpoints.read(str(repo.root))]
    assert stored == [("main", head, ["draft.txt"])] * 3


def test_packs_verify_roll_back_and_can_be_removed(tmp_path):
    def versions():
        files = (repo.home / folder / "skills/review/SKILL.md" for folder in (".claude", ".agents"))
        return [file.read_text().split()[-1] for file in files]

    repo = restore("packs", tmp_path)
    assert len(repo.report("pack", "list")["generations"]) == 2
    repo.run("pack", "verify")
    assert versions() == ["v2", "v2"]
    repo.run("pack", "rollback")
    repo.run("pack", "verify")
    assert versions() == ["v1", "v1"]
    repo.run("pack", "gc")
    assert not repo.exists(repo.home / PACK_STORE / "spares")
    repo.run("pack", "remove", "kit")
    assert set(snapshot(repo.home)) == {".gitconfig", *PERSONAL_ORIGINALS}


def test_a_loop_shows_its_rounds_and_resumes(tmp_path):
    repo = restore("loop", tmp_path)
    loop = repo.report("loop", "status")
    assert loop["state"] == "out of rounds"
    rounds = [(one["host"], one["outcome"]) for one in loop["rounds"]]
    assert rounds == [("claude", "usage limit"), ("codex", "ended"), ("codex", "ended")]
    commits = [commit for one in loop["rounds"] for commit in one["commits"]]
    assert commits == repo.git("rev-list", "--reverse", "main..loop/work").split()
    repo.env["PATH"] = f"{repo.home / 'bin'}{os.pathsep}{repo.env['PATH']}"
    resumed = repo.report("loop", "resume")
    assert (resumed["state"], resumed["rounds"][:3], len(resumed["rounds"])) == ("done", loop["rounds"], 4)


def test_plugins_are_recognised_and_can_be_removed(tmp_path):
    repo = restore("plugins", tmp_path)
    found = repo.report("plugin", "status", "--host=kimi,opencode", expect=None)["plugins"]
    state = "current" if found[0]["release"] == version("everyagent") else "older"
    assert [plugin["state"] for plugin in found] == [state, state]
    assert tomllib.loads(repo.read(repo.home / ".kimi-code/config.toml"))["hooks"]
    assert [plugin["notes"] for plugin in repo.report("plugin", "remove")["plugins"]] == [[], []]
    assert texts(repo, repo.home, PERSONAL_ORIGINALS) == PERSONAL_ORIGINALS
    left = {path for path in snapshot(repo.home) if not path.startswith(".local/state/")}
    assert left == {".gitconfig", *PERSONAL_ORIGINALS}


def test_plugins_can_be_updated(tmp_path):
    repo = restore("plugins", tmp_path)
    repo.run("plugin", "update")
    found = repo.report("plugin", "status", "--host=kimi,opencode")["plugins"]
    assert [plugin["state"] for plugin in found] == ["current", "current"]


@pytest.mark.parametrize(
    ("scenario", "own_hook"),
    [("git_hooks", ".git/hooks/pre-commit"), ("relayed_git_hooks", ".githooks/pre-commit")],
)
def test_git_hooks_still_gate_a_commit_and_can_be_removed(tmp_path, scenario, own_hook):
    def commit(path, expect):
        repo.write(path, "text\n")
        repo.git("add", path)
        # Without everyagent on the PATH, the hook must find it through the stored record.
        return repo.call("git", "commit", "-m", "Add", expect=expect, env={"PATH": os.defpath}).output

    repo = restore(scenario, tmp_path)
    assert "the team hook ran" in commit("good", expect=0)
    assert "the lint command ran" in commit("bad", expect=1)
    repo.run("remove", "--all")
    assert repo.read(own_hook) == OWN_HOOK
    assert "the team hook ran" in commit("bad", expect=0)


def test_an_interrupted_init_is_finished(tmp_path):
    repo = restore("journal", tmp_path)
    assert repo.exists(".git/everyagent/journal") and not repo.exists(LOCK)
    repo.run("init", "--host=claude,codex", "--without=gate")
    assert not repo.exists(".git/everyagent/journal")
    assert not [path for path in repo.snapshot() if "draft" in path]
    repo.run("sync", "--check")
    repo.run("remove", "--all")
    assert texts(repo, repo.root, ORIGINALS) == ORIGINALS


def set_version(file, number):
    if file.suffix == ".toml":
        data = file.read_text().replace("version = 1", f"version = {number}").encode()
    else:
        codec = msgspec.json if file.suffix == ".json" else msgspec.msgpack
        data = codec.encode(codec.decode(file.read_bytes()) | {"version": number, "new_key": 1})
    file.unlink()
    file.write_bytes(data)


@pytest.mark.parametrize(
    ("scenario", "pattern", "command"),
    [
        ("project", "project/.everyagent/config.toml", "sync"),
        ("project", "project/.everyagent/lock.json", "sync"),
        ("project", "project/.git/everyagent/lock.json", "sync"),
        ("project", "project/.everyagent/hosts/acme.toml", "sync"),
        ("journal", "project/.git/everyagent/journal", "init --host=claude"),
        ("loop", "project/.git/everyagent/loops/work/loop.json", "loop status"),
        ("packs", f"home/{PACK_STORE}/state.json", "pack verify"),
        ("packs", f"home/{PACK_STORE}/generations/*/manifest.json", "pack verify"),
        ("packs", "home/.agents/skills/review/.everyagent-receipt.json", "pack verify"),
        ("plugins", "home/.kimi-code/everyagent-plugin.json", "plugin remove"),
    ],
)
def test_a_newer_format_is_refused_and_nothing_changes(tmp_path, scenario, pattern, command):
    repo = restore(scenario, tmp_path)
    files = list(tmp_path.glob(pattern))
    for file in files:
        set_version(file, 99)
    before = repo.snapshot(), snapshot(repo.home), files[0].read_bytes()
    assert "newer everyagent" in repo.run(*command.split(), expect=2).stderr
    assert (repo.snapshot(), snapshot(repo.home), files[0].read_bytes()) == before


def test_an_impossible_version_is_not_called_newer(tmp_path):
    repo = restore("loop", tmp_path)
    set_version(repo.root / ".git/everyagent/loops/work/loop.json", 0)
    assert "`version` must be a whole number" in repo.run("loop", "status", expect=2).stderr


def test_older_data_goes_through_each_later_migration():
    migrations = {1: lambda data: {"names": [data["name"]]}, 2: lambda data: data | {"count": 1}}
    newest = {"version": 3, "names": ["a"], "count": 1}
    for stored in ({"name": "a"}, {"version": 1, "name": "a"}, {"version": 2, "names": ["a"]}, newest):
        assert versioned.upgrade(stored, "file.json", 3, migrations) == newest
