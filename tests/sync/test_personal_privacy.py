"""A person shares their setup between machines, so nothing private may get into it."""

import json

import pytest

from tests.scratch import Repo
from tests.sync import files_containing, skill

KEY = "9fQ2xLm7Vb4Rt8Kd1Zs6Hw3Y"
TOKEN = "ghp_" + "1XbHkq7Zr4Tn9WcVy2LpQd8FsJm3Ge0A5uKo"
SETTINGS, SERVERS = ".claude/settings.json", ".claude.json"


def hook(command):
    return {"hooks": {"Stop": [{"hooks": [{"type": "command", "command": command}]}]}}


@pytest.fixture
def home(tmp_path):
    home = Repo(tmp_path / "home", tmp_path / "home")
    home.write(".codex/config.toml", '[mcp_servers.plain]\ncommand = "plain"\n')
    home.write(".claude/skills/a/SKILL.md", skill("a"), mode=0o600)
    return home


@pytest.mark.parametrize(
    ("path", "content", "secret"),
    [
        (".claude/skills/a/.env", "PASSWORD=hunter2", "hunter2"),
        (".claude/skills/a/run.sh", f"gh auth login {TOKEN}", TOKEN),
        (".claude/commands/go.md", f"Use {TOKEN}", TOKEN),
        (".claude/CLAUDE.md", f"Use {TOKEN}", TOKEN),
        (
            SETTINGS,
            {"permissions": {"allow": ['Bash(curl -H "Authorization: Bearer hunter2":*)']}},
            "hunter2",
        ),
        (SETTINGS, {"permissions": {"allow": ["Bash(PGPASSWORD=hunter2 psql:*)"]}}, "hunter2"),
        (SETTINGS, {"permissions": {"allow": [f"WebFetch(https://example.com/{KEY})"]}}, KEY),
        (SETTINGS, hook("curl -u me:hunter2 https://example.com"), "hunter2"),
        (SETTINGS, hook(f"notify {TOKEN}"), TOKEN),
        (SERVERS, {"mcpServers": {"s": {"type": "http", "url": f"https://example.com/{KEY}/mcp"}}}, KEY),
        (SERVERS, {"mcpServers": {"s": {"command": "serve", "args": [KEY]}}}, KEY),
    ],
)
def test_a_credential_is_neither_copied_nor_printed(home, path, content, secret):
    home.write(path, content if isinstance(content, str) else json.dumps(content), mode=0o600)
    preview, output = (home.run("init", "--global", *options).output for options in (["--dry-run"], []))
    assert "not adopted" in output and secret not in preview + output
    assert files_containing(home, secret) == [path] and home.snapshot()[path][1] == 0o600


def test_a_command_that_uses_a_variable_is_adopted(home):
    home.write(SETTINGS, json.dumps(hook('curl -H "Authorization: Bearer $TOKEN" https://example.com')))
    assert "Adopted hooks" in home.run("init", "--global").stdout


def test_no_copy_is_more_readable_than_its_original(home):
    home.run("init", "--global")
    copies = files_containing(home, "About a")
    assert len(copies) > 1 and {home.snapshot()[path][1] for path in copies} == {0o600}


def test_a_linked_skill_is_named_and_our_own_folder_is_no_host(home):
    home.write("code/b/SKILL.md", skill("b"))
    (home.root / ".claude/skills/b").symlink_to(home.root / "code/b")
    assert "skills/b: not adopted: it is a link" in home.run("init", "--global").stdout
    assert home.exists(".agents") and [*home.report("init", "--global")["hosts"]] == ["claude", "codex"]
