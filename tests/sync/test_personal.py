"""`--global`: a person's own setup."""

import json
import sys

import pytest

from tests.scratch import Repo, snapshot
from tests.sync import files_containing, replace, skill, table

OWN = ".config/everyagent"
CONFIG = f"{OWN}/.everyagent/config.toml"


def files(home):
    return snapshot(home.root)


@pytest.fixture
def home(tmp_path):
    """A lived-in home, as the folder that commands run in."""
    home = Repo(tmp_path / "home", tmp_path / "home")
    home.write("dotfiles/claude.md", "Call me Sam. PERSONAL\n")
    home.write("dotfiles/codex.toml", '# mine\n[mcp_servers.notes]\ncommand = "notes-mcp"\n', mode=0o600)
    home.write(".claude/skills/diary/SKILL.md", skill("diary", "DIARY"))
    home.write(".claude.json", '{\n  "numStartups": 7\n}', mode=0o600)
    home.write(".codex/skills/todo/SKILL.md", skill("todo", "TODO"))
    home.write(".codex/skills/.system/builtin/SKILL.md", skill("builtin", "BUILTIN"))
    home.write(".gemini/settings.json", "{}\n")
    home.write(".cursor/argv.json", "{}\n")
    (home.root / ".claude/CLAUDE.md").symlink_to("../dotfiles/claude.md")
    (home.root / ".codex/config.toml").symlink_to("../dotfiles/codex.toml")
    return home


def test_init_adopts_and_remove_restores(home):
    before = files(home)
    output = home.run("init", "--global").stdout
    home.write(f"{OWN}/.everyagent/rules/tone.md", "Be brief. TONE\n")
    home.run("sync", "--global")
    assert files_containing(home, "PERSONAL") == [
        ".codex/AGENTS.md",
        f"{OWN}/AGENTS.md",
        ".gemini/GEMINI.md",
        "dotfiles/claude.md",
    ]
    assert files_containing(home, "DIARY") == [
        ".agents/skills/diary/SKILL.md",
        ".claude/skills/diary/SKILL.md",
        f"{OWN}/.agents/skills/diary/SKILL.md",
    ]
    assert len(files_containing(home, "BUILTIN")) == 1
    assert table(home, ".claude.json") == {
        "numStartups": 7,
        "mcpServers": {"notes": {"command": "notes-mcp"}},
    }
    assert "paste the text into Cursor Settings" in output
    assert not home.exists(".qwen")
    home.run("sync", "--global", "--check")
    (home.root / OWN / ".everyagent/rules/tone.md").unlink()
    home.run("remove", "--global")
    assert files(home) == before


def test_it_writes_through_links_and_keeps_modes(home):
    home.run("init", "--global")
    replace(home, f"{OWN}/AGENTS.md", "Sam", "Max")
    home.run("sync", "--global", "--check", expect=1)
    home.run("mcp", "add", "--global", "extra", "--", "extra-mcp")
    now = files(home)
    assert (now[".claude/CLAUDE.md"], now[".codex/config.toml"]) == (
        "../dotfiles/claude.md",
        "../dotfiles/codex.toml",
    )
    assert home.read("dotfiles/claude.md") == "Call me Max. PERSONAL\n"
    assert "extra-mcp" in home.read("dotfiles/codex.toml")
    assert now["dotfiles/codex.toml"][1] == now[".claude.json"][1] == 0o600


def test_different_instructions_stay_with_their_hosts(home):
    home.write(".codex/AGENTS.md", "Other.\n")
    assert "conflict" in home.run("init", "--global").stdout
    home.write(f"{OWN}/AGENTS.md", "For all.\n")
    home.run("sync", "--global")
    assert home.read(".codex/AGENTS.md").startswith(
        "Other.\n\n<!-- everyagent:begin instructions -->\n\nFor all.\n"
    )


def test_relocated_folders_and_named_hosts(home, tmp_path):
    moved = {"CLAUDE_CONFIG_DIR": str(tmp_path / "claude"), "XDG_CONFIG_HOME": str(tmp_path / "xdg")}
    home.write("../xdg/everyagent/AGENTS.md", "MOVED\n")
    home.run("init", "--global", "--host", "claude,opencode", env=moved)
    assert "MOVED" in home.read("../claude/CLAUDE.md") and "MOVED" in home.read("../xdg/opencode/AGENTS.md")
    assert "notes" in table(home, "../claude/.claude.json")["mcpServers"]
    assert "MOVED" not in home.read(".claude/CLAUDE.md")
    home.run("remove", "--global", "--host", "claude", env=moved)
    assert snapshot(tmp_path / "claude") == {}


# The host saves its config just after our journal is written.
RUNNING_HOST = """
import json, os
from everyagent.__main__ import main
replace, config = os.replace, os.path.expanduser("~/.claude.json")
def write_then_let_the_host_save(*paths):
    replace(*paths)
    os.replace = replace
    saved = json.load(open(config))
    json.dump(saved | {"numStartups": 8}, open(config, "w"))
os.replace = write_then_let_the_host_save
main()
"""


@pytest.mark.parametrize("command", [["sync"], ["remove"]])
def test_a_running_hosts_change_is_not_lost(home, command):
    home.run("init", "--global")
    replace(home, CONFIG, "notes-mcp", "newer-mcp")
    home.call(sys.executable, "-c", RUNNING_HOST, *command, "--global")
    servers = {"mcpServers": {"notes": {"command": "newer-mcp"}}} if command == ["sync"] else {}
    assert json.loads(home.read(".claude.json")) == {"numStartups": 8} | servers


def test_a_projects_server_reaches_a_user_level_host_only_on_request(repo):
    home = Repo(repo.home, repo.home)
    home.write(".hermes/config.yaml", "model: mine # keep\n")
    repo.run("init", "--host", "hermes")
    repo.run("mcp", "add", "tracker", "-e", "T", "--", "run")
    assert home.read(".hermes/config.yaml") == "model: mine # keep\n"
    repo.run("mcp", "lend", "tracker", "--host", "hermes")
    assert table(home, ".hermes/config.yaml")["mcp_servers"] == {
        "tracker": {"command": "run", "env": {"T": "${T}"}}
    }
    repo.run("mcp", "remove", "--global", "tracker")
    assert home.read(".hermes/config.yaml") == "model: mine # keep\n"
