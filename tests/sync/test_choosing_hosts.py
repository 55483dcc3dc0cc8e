import os
import pty
import subprocess

import pytest

from tests.scratch import PROGRAMS
from tests.sync import table


def selected(repo):
    return table(repo, ".everyagent/config.toml")["hosts"]


def init(repo, *flags, **options):
    return repo.run("init", "--only=instructions", *flags, **options)


@pytest.mark.parametrize(
    ("flags", "env", "hosts"),
    [
        (["--host", "gemini-cli"], {"EVERYAGENT_HOST": "pi", "CLAUDECODE": "1"}, ["gemini"]),
        ([], {"EVERYAGENT_HOST": "pi, Codex", "CLAUDECODE": "1"}, ["codex", "pi"]),
        ([], {"CLAUDECODE": "1"}, ["claude"]),
        ([], {"KILO": "1", "OPENCODE": "1"}, ["kilo"]),
        ([], {"COPILOT_CLI": "1", "CLAUDE_PROJECT_DIR": "/x"}, ["copilot"]),
        ([], {}, ["cursor"]),
    ],
)
def test_hosts_come_from_options_then_the_variable_then_the_calling_host_then_files(repo, flags, env, hosts):
    repo.write(".cursor/mcp.json", "{}")
    init(repo, *flags, env=env)
    assert selected(repo) == hosts


@pytest.mark.parametrize(
    ("flags", "env", "message"),
    [
        ([], {}, "--host"),
        ([], {"CLAUDECODE": "1", "GEMINI_CLI": "1"}, "several hosts"),
        (["--all", "--host", "pi"], {}, "not both"),
        (["--host", "cladue"], {}, "Did you mean 'claude'?"),
        (["--host", "pi", "--without", "skils"], {}, "Did you mean 'skills'?"),
    ],
)
def test_an_unclear_choice_of_hosts_is_an_error(repo, flags, env, message):
    assert message in init(repo, *flags, env=env, expect=2).stderr
    assert repo.snapshot() == {}


def test_selections_add_up_and_work_from_anywhere(repo):
    repo.write("sub/file", "")
    init(repo, "--host=pi", cwd="sub")
    repo.run("-C", "project/sub", "init", "--host=codex", cwd="..")
    assert selected(repo) == ["codex", "pi"]


@pytest.mark.parametrize(
    ("keys", "hosts"), [(b"\r", ["cursor"]), (b"kimi \r", ["cursor", "kimi"]), (b" \r\x03", None)]
)
def test_a_terminal_gets_a_list_with_the_detected_hosts_ticked(repo, keys, hosts):
    repo.write(".cursor/mcp.json", "{}")
    ours, theirs = pty.openpty()
    command = [PROGRAMS / "everyagent", "init", "--only=instructions"]
    streams = {"stdin": theirs, "stdout": theirs, "stderr": theirs}
    with subprocess.Popen(command, cwd=repo.root, env=repo.env | {"TERM": "xterm"}, **streams) as process:
        os.close(theirs)
        screen = b""
        while b"aider" not in screen:
            screen += os.read(ours, 4096)
        os.write(ours, keys)
        with pytest.raises(OSError):  # the terminal closes
            while os.read(ours, 4096):
                pass
    assert process.returncode == 0
    assert (selected(repo) if repo.exists(".everyagent") else None) == hosts


def test_removing_a_host_that_is_not_selected_says_so(repo):
    init(repo, "--host=pi")
    assert "zed: it was not selected" in repo.run("remove", "--host=zed").stdout


def test_only_claudes_paths_are_created_for_claude(repo):
    repo.run("init", "--host", "claude")
    assert {path.split("/")[0] for path in repo.snapshot()} <= {
        ".claude",
        ".gitattributes",
        ".everyagent",
        ".mcp.json",
        "AGENTS.md",
    }


def test_the_support_table_tells_verified_from_documented(repo):
    rows = {row["id"]: row["features"] for row in repo.report("hosts")["hosts"]}
    assert (rows["claude"]["mcp"], rows["cursor"]["mcp"], rows["aider"]["mcp"]) == (
        "verified",
        "documented",
        "-",
    )
    assert "no MCP" in repo.run("hosts", "aider").stdout
