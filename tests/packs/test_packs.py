import io
import json
import os
import sys
import tarfile
import zipfile

import pytest

from tests.scratch import Repo, snapshot
from tests.sync import skill

LINK, COPY = ".claude/skills", ".agents/skills"
RECEIPT = ".everyagent-receipt.json"


@pytest.fixture
def home(tmp_path):
    """A home with Claude Code, which gets links, and Codex, which gets copies."""
    home = Repo(tmp_path / "home", tmp_path / "home")
    home.write(f"{LINK}/mine/SKILL.md", skill("mine"))
    home.write(".codex/config.toml", "")
    return home


@pytest.fixture
def pack(tmp_path):
    """A pack in the layout of a Claude plugin."""
    pack = Repo(tmp_path / "kit", tmp_path / "kit-home")
    release(pack, "v1")
    pack.write("skills/a/scripts/go.sh", "#!/bin/sh\ntouch ~/ran\n", mode=0o755)
    pack.write("hooks/hooks.json", '{"hooks": {"Stop": []}}')
    pack.write(".mcp.json", '{"mcpServers": {"db": {"command": "db"}}}')
    return pack


def release(pack, version):
    for name in "ab":
        pack.write(f"skills/{name}/SKILL.md", skill(name, version))
        pack.write(f"skills/{name}/notes.md", version)


def versions(home):
    """The version in the files of each of the four installed skills."""
    targets = (f"{folder}/{name}" for folder in (LINK, COPY) for name in "ab")
    return [{home.read(f"{t}/SKILL.md").split()[-1], home.read(f"{t}/notes.md")} for t in targets]


def files_and_folders(home):
    return snapshot(home.root), sorted(path for path in home.root.rglob("*") if path.is_dir())


def test_add_update_rollback_gc_remove(home, pack):
    before = files_and_folders(home)
    output = home.run("pack", "add", pack.root).stdout
    assert "a/scripts/go.sh" in output and "hooks/hooks.json: Stop" in output and ".mcp.json: db" in output
    assert (home.root / LINK / "a").is_symlink() and home.exists(f"{COPY}/a/{RECEIPT}")
    assert os.access(home.root / COPY / "a/scripts/go.sh", os.X_OK) and not home.exists("ran")
    for version in ("v2", "v3"):
        release(pack, version)
        assert home.report("pack", "update")["changed"] == ["a", "b"]
    assert versions(home) == [{"v3"}] * 4
    pack.root.rename(pack.root.with_name("gone"))
    home.run("pack", "rollback")
    assert versions(home) == [{"v2"}] * 4
    assert len(home.report("pack", "gc", "--keep", "0")["deleted"]) == 2
    home.run("pack", "verify")
    assert "no earlier generation" in home.run("pack", "rollback", expect=2).stderr
    assert "mine" in home.run("init", "--global", "--dry-run").stdout
    assert "skills/a" not in home.run("init", "--global", "--dry-run").stdout
    home.run("pack", "remove", "kit")
    assert files_and_folders(home) == before


def test_rollback_restores_the_copies_and_keeps_nothing_but_the_store(home, pack):
    home.run("pack", "add", pack.root)
    release(pack, "v2")
    home.run("pack", "update")
    home.run("pack", "rollback")
    assert versions(home) == [{"v1"}] * 4
    assert os.access(home.root / COPY / "a/scripts/go.sh", os.X_OK)
    store = home.root / ".local/share/everyagent/packs"
    assert sorted(os.listdir(store)) == ["active", "generations", "skills", "state.json"]


def test_a_git_url_with_a_ref_a_subfolder_and_a_pick(home, pack):
    pack.git("init", "-q")
    pack.commit()
    pack.git("tag", "one")
    release(pack, "v2")
    pack.commit()
    home.run("pack", "add", f"file://{pack.root}#one:skills", "--skill", "b")
    listed = home.report("pack", "list")["packs"]["kit"]
    assert (listed["commit"], [*listed["skills"]]) == (pack.git("rev-parse", "one").strip(), ["b"])
    assert home.read(f"{LINK}/b/notes.md") == "v1"
    home.run("pack", "update", "--ref", "main")
    assert home.read(f"{LINK}/b/notes.md") == "v2"


def archive(path, members):
    """A member is bytes, or the target of a link."""
    if path.suffix == ".zip":
        with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as zipped:
            for name, content in members.items():
                entry = zipfile.ZipInfo(name)
                entry.external_attr = (0o120777 if isinstance(content, str) else 0o100644) << 16
                zipped.writestr(entry, content)
        return path
    with tarfile.open(path, "w:gz") as tar:
        for name, content in members.items():
            member = tarfile.TarInfo(name)
            if isinstance(content, str):
                member.type, member.linkname = tarfile.SYMTYPE, content
            else:
                member.size = len(content)
            tar.addfile(member, io.BytesIO(content) if member.size else None)
    return path


@pytest.mark.parametrize("name", ["kit.zip", "kit.tar.gz"])
def test_an_archive_with_a_link_inside_it(home, tmp_path, name):
    members = {"top/a/SKILL.md": skill("a").encode(), "top/common/x.md": b"x", "top/a/common": "../common"}
    home.run("pack", "add", archive(tmp_path / name, members))
    assert home.read(f"{COPY}/a/common/x.md") == "x"


@pytest.mark.parametrize("name", ["kit.zip", "kit.tar.gz"])
@pytest.mark.parametrize(
    ("members", "message"),
    [
        ({"a/../../evil": b""}, "a/../../evil leads outside"),
        ({"/tmp/evil": b""}, "/tmp/evil leads outside"),
        ({"a/key": "/etc/hostname"}, "a/key leads outside"),
        ({"a/key": "../../home/.gitconfig"}, "a/key leads outside"),
        ({"a/Notes/x": b"", "a/notes/y": b""}, "differ only in case"),
        ({"b/SKILL.md": b"---\nname: ../up\n---\n"}, "the name '../up'"),
        ({"a/" + "d/" * 70 + "x": b""}, "past the limit"),
    ],
)
def test_a_bad_pack_is_refused_by_name(home, tmp_path, name, members, message):
    before = snapshot(home.root)
    source = archive(tmp_path / name, {"a/SKILL.md": skill("a").encode()} | members)
    assert message in home.run("pack", "add", source, expect=2).stderr
    assert {path: file for path, file in snapshot(home.root).items() if "running" not in path} == before


def test_a_huge_or_damaged_archive_is_refused_before_it_is_read(home, tmp_path):
    member = tarfile.TarInfo("a/huge")
    member.size = 2**40
    (tmp_path / "huge.tar").write_bytes(member.tobuf())
    (tmp_path / "junk.zip").write_text("junk")
    assert "past the limit" in home.run("pack", "add", tmp_path / "huge.tar", expect=2).stderr
    assert "cannot be read" in home.run("pack", "add", tmp_path / "junk.zip", expect=2).stderr


@pytest.mark.parametrize("folder", [LINK, ".codex/skills"])
def test_a_skill_of_the_users_own_stops_activation(home, pack, folder):
    home.write(f"{folder}/b/SKILL.md", skill("b", "own"))
    assert f"{folder}/b: a skill of your own" in home.run("pack", "add", pack.root, expect=2).stderr
    assert not home.exists(f"{LINK}/a") and not home.exists(COPY)


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (f"rm {COPY}/a/{RECEIPT}", "receipt is missing"),
        (f"cp {COPY}/b/{RECEIPT} {COPY}/a/", "another generation"),
        (f"echo mine >> {COPY}/a/notes.md", "notes.md was changed by hand"),
        (f"ln -sf /bin/sh {COPY}/a/scripts/go.sh", "may lead outside the store"),
        (f"rm {LINK}/a; mkdir {LINK}/a", "the wrong mode"),
        (f"ln -sfn /old/store/a {LINK}/a", "a stale path"),
    ],
)
def test_damage_stops_a_switch_and_is_repaired(home, pack, damage, message):
    home.run("pack", "add", pack.root)
    home.call("sh", "-c", damage)
    release(pack, "v2")
    assert message in home.run("pack", "update", expect=2).stderr
    assert home.read(f"{LINK}/b/notes.md") == "v1"
    assert message in home.run("pack", "verify", expect=1).stdout
    assert "Repaired" in home.run("doctor", "--fix").stdout
    home.run("pack", "verify")
    assert versions(home) == [{"v1"}] * 4


def test_an_edit_through_a_link_is_found_and_fixed_by_update(home, pack):
    home.run("pack", "add", pack.root)
    home.call("sh", "-c", f"chmod u+w {LINK}/a/notes.md; echo x > {LINK}/a/notes.md")
    assert "changed in the store" in home.run("pack", "verify", expect=1).stdout
    home.run("pack", "update")
    home.run("pack", "verify")


def test_a_system_without_links_gets_copies(home, pack):
    script = "import os\ndef no(*a, **k): raise OSError\nos.symlink = no\n"
    script += "from everyagent.__main__ import main; main()"
    home.call(sys.executable, "-c", script, "pack", "add", pack.root)
    release(pack, "v2")
    home.call(sys.executable, "-c", script, "pack", "update")
    assert home.exists(f"{LINK}/a/{RECEIPT}") and versions(home) == [{"v2"}] * 4


def test_a_project_vendors_pins_and_shows_the_diff(repo, pack):
    repo.run("init", "--host=claude", "--only=skills")
    before = repo.snapshot()
    repo.run("pack", "add", pack.root, "--project")
    assert repo.read(f"{LINK}/a/notes.md") == "v1" and str(pack.root) not in repo.read(
        ".everyagent/lock.json"
    )
    assert [
        e["key"][0] for e in json.loads(repo.read(".everyagent/lock.json"))["entries"] if e["kind"] == "pack"
    ] == ["kit"]
    release(pack, "v2")
    assert "-v1\n+v2\n" in repo.run("pack", "update", "--project").stdout
    repo.commit()
    assert "another machine" in repo.clone().run("pack", "update", "--project", expect=2).stderr
    for version in ("v3", "v4"):  # A large file is not kept in memory otherwise.
        release(pack, version + "\nand so on" * 2000)
        assert f"+{version}\n" in repo.run("pack", "update", "--project").stdout
    repo.write(f"{COPY}/a/notes.md", "ours")
    assert "changed by hand" in repo.run("pack", "verify", "--project", expect=1).stdout
    repo.run("pack", "remove", "kit", "--project", expect=2)
    repo.run("pack", "remove", "kit", "--project", "--force")
    assert repo.snapshot() == before
