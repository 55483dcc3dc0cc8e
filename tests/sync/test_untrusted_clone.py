"""Anybody may have written a clone's links, lockfile, file names and patterns, so none of them is trusted."""

import json
import os

import pytest

from everyagent.sync.lockfile.hashes import digest_value
from tests.sync import files_containing, init, replace, skill

PRIVATE = "only-on-this-machine"
CONFIG, LOCK = ".everyagent/config.toml", ".everyagent/lock.json"


@pytest.fixture
def clone(repo):
    repo.write(".gitignore", ".env\n*.local.json\n")
    repo.write(".env", f"VALUE={PRIVATE}\n")
    repo.write("AGENTS.md", "Be brief.\n")
    repo.write("CLAUDE.md", "Hand-written, so that Claude Code needs a copy.\n")
    repo.write(".agents/skills/a/SKILL.md", skill("a"))
    init(repo, "claude", "codex")
    return repo


def link(repo, path, target):
    (repo.root / path).parent.mkdir(parents=True, exist_ok=True)
    (repo.root / path).unlink(missing_ok=True)
    (repo.root / path).symlink_to(target)


def claim(repo, **entry):
    replace(repo, LOCK, '"entries": [\n', f'"entries": [\n{json.dumps(entry)},\n')


def refusal(repo, *arguments):
    """Runs a command that must exit with 2 within 500 MB and 10 processor seconds. Returns its stderr."""
    script = 'ulimit -v 500000; ulimit -t 10; exec everyagent "$@"'
    return repo.call("sh", "-c", script, "sh", *arguments, expect=2).stderr


@pytest.mark.parametrize("path", ["AGENTS.md", ".agents/skills/a/notes.md", ".everyagent/rules/style.md"])
def test_a_link_does_not_get_an_ignored_file_copied(clone, path):
    link(clone, path, "../" * path.count("/") + ".env")
    assert f"{path}: not read: it leads outside the project, or to a file that git ignores" in (
        clone.run("sync").stdout
    )
    assert files_containing(clone, PRIVATE) == [".env"]


@pytest.mark.parametrize("command", [["sync"], ["sync", "--force"], ["remove", "--all"]])
def test_a_lockfile_cannot_get_an_ignored_file_shown_or_changed(clone, command):

    own = ".claude/settings.local.json"
    clone.write(own, denials := '{"permissions": {"deny": ["Bash"]}}\n')
    claim(clone, path=".env", kind="file", hash="0")
    claim(clone, path=own, kind="item", key=["permissions", "deny"], hash=digest_value("Bash"))
    assert PRIVATE not in clone.run(*command).output
    assert (clone.read(".env"), clone.read(own)) == (f"VALUE={PRIVATE}\n", denials)


@pytest.mark.parametrize("git", ["GIT~1", ".g\u200cit", ".GIT. "])
def test_no_other_spelling_leads_into_gits_folder(clone, git):
    clone.write(".everyagent/hosts/acme.toml", f'name = "Acme"\nskills = [{{ path = "{git}/{{name}}" }}]\n')
    assert "not written" in clone.run("init", "--host=acme").stdout
    assert not clone.exists(git)


@pytest.mark.parametrize("command", ["sync", "check", "mcp list", "docs list"])
@pytest.mark.parametrize("target", ["/dev/zero", "../../outside.toml"])
def test_a_config_that_links_out_is_not_read(clone, command, target):
    clone.write("../outside.toml", "")
    link(clone, CONFIG, target)
    assert "is a link out of the project" in refusal(clone, *command.split())


@pytest.mark.parametrize(
    ("command", "path", "size", "limit"),
    [
        ("sync", ".agents/skills/a/huge", 2**34, "128 MiB"),
        ("sync", CONFIG, 2**25, "16 MiB"),
        ("check", CONFIG, 2**34, "128 MiB"),
    ],
)
def test_a_file_past_the_limit_is_refused(clone, command, path, size, limit):
    with open(clone.root / path, "ab") as file:
        file.truncate(size)
    assert f"{path} is larger than {limit}" in refusal(clone, command)


def test_conflicts_that_never_close_are_refused(clone):
    clone.run("mcp", "add", "a", "--", "a")
    clone.write(".mcp.json", ("<" * 7 + " ours\n" + "=" * 7 + "\n") * 20_000)
    assert "a merge conflict marker" in refusal(clone, "sync")


def test_links_that_multiply_are_refused(clone):
    for level in range(30):
        for name in "ab":
            link(clone, f"levels/{level}/{name}", f"../{level + 1}")
    link(clone, ".agents/skills/a/all", "../../../levels/0")
    assert "past the limit of 100,000 files, and 8 links in a row" in refusal(clone, "sync")


def test_links_to_one_large_file_are_refused(clone):
    clone.write("large", bytes(2**24))
    for number in range(65):
        link(clone, f".agents/skills/a/{number}", "../../../large")
    assert "past the limit of 1 GiB" in refusal(clone, "sync")


def test_braces_that_multiply_are_refused(clone):
    replace(clone, CONFIG, '"gate", ', "")
    clone.write(CONFIG, clone.read(CONFIG) + f'[gate]\nexclude = ["{"{a,b}" * 30}"]\n')
    assert "over 500 choices" in refusal(clone, "check", "--all")


def test_a_pack_that_lists_one_folder_over_and_over_is_refused(clone):
    entry = "100644 blob " + clone.git("hash-object", "-w", "AGENTS.md").strip()
    for _ in range(10):
        listing = "".join(f"{entry}\t{letter * 50}\n" for letter in "abcdefghij")
        entry = "040000 tree " + (tree := clone.git("mktree", stdin=listing).strip())
    clone.git("branch", "endless", clone.git("commit-tree", tree, "-m", "Endless").strip())
    assert "past the limit of 32 MiB" in refusal(clone, "pack", "add", f"file://{clone.root}#endless")


def test_escape_sequences_in_names_and_texts_do_not_reach_the_terminal(clone):
    clone.write(".everyagent/commands/a\x1b]0;title\x07.md", "Do\x1b[2Kit.\n")
    shown = clone.run("sync", "--dry-run").stdout
    assert r"a\x1b]0;title\x07" in shown and r"Do\x1b[2Kit" in shown and "\x1b" not in shown


def test_a_name_that_is_not_utf8_is_named(clone):
    clone.write(os.fsdecode(b".agents/skills/a/caf\xe9.md"), "")
    assert r"The name of .agents/skills/a/caf\udce9.md is not UTF-8" in refusal(clone, "sync")


def test_remove_grants_no_trust(repo):
    repo.run("init", "--host=claude", "--host=codex")
    repo.write(CONFIG, repo.read(CONFIG) + '[gate.commands.theirs]\nrun = "touch ran"\n')
    repo.run("remove", "--host=codex")
    assert "not trusted" in repo.run("check", "--all", expect=1).stdout
    assert not repo.exists("ran")


@pytest.mark.parametrize(
    ("path", "text"),
    [
        (".mcp.json", '{"mcpServers": {"a": {"url": "https://a.invalid", "headers": "HALF"}}}'),
        (".mcp.json", '{"mcpServers": {"a": {"command": "a", "args": ["HALF"]}}}'),
        (".claude/settings.json", '{"permissions": {"deny": ["Bash(HALF)"]}}'),
        (".claude/settings.json", '{"hooks": {"Stop": [{"hooks": [{"command": "HALF"}]}]}}'),
        (".claude/settings.json", '{"hooks": {"Stop": ["HALF"]}}'),
    ],
)
def test_a_lone_surrogate_is_reported_only_in_keys_that_we_read(repo, path, text):
    repo.write(path, text.replace("HALF", r"\ud83d"))
    before = repo.read(path)
    said = repo.run("init", "--host=claude", "--dry-run", expect=None).output
    assert "\\ud83d" in said and ("is half of a character" in said or "not adopted" in said)
    assert repo.read(path) == before
    repo.write(path, r'{"history": "cut off \ud83d"}')
    repo.run("init", "--host=claude")
