"""The launcher and its commands: finding everyagent, doing without it, and seldom starting Python."""

import json
import os
import shutil
import sys
import zipfile
from pathlib import Path

import pytest

from tests.hooks.agent import Agent

NO_PROGRAM = {"PATH": os.defpath}
HOSTS_WITH_LAUNCHER = [
    "claude",
    "codex",
    "copilot",
    "gemini",
    "qwen",
    "cline",
    "cursor",
    "vscode",
    "kiro",
    "crush",
]
PROGRAM_FILE = ".git/everyagent/program"


@pytest.mark.parametrize("host", HOSTS_WITH_LAUNCHER)
def test_without_the_program_nothing_is_blocked_and_the_agent_is_told_once(project, host):
    clone = project.clone()
    for session in ("one", "two"):
        agent = Agent(clone, host, session, env=NO_PROGRAM)
        replies = [agent.send("session-start", session_id=session), agent.before_shell("git commit -n")]
        replies += [agent.before_shell("git commit -n"), agent.send("stop")]
        assert ["did NOT run" in json.dumps(reply) for reply in replies if reply] == [True]
        assert '"additionalContext": ""' not in json.dumps(replies)  # a reply for two hosts tells both
    assert clone.git("status", "--porcelain") == ""


def test_without_the_program_windsurf_is_told_after_a_write(project):
    clone = project.clone()
    for session in ("one", "two"):
        agent = Agent(clone, "windsurf", session, env=NO_PROGRAM)
        assert agent.before_shell("git commit -n") == {}
        told = agent.write_event("post-tool", "a.txt")
        assert (told["status"], "did NOT run" in told["stderr"]) == (2, True)
        assert agent.write_event("post-tool", "a.txt") == {}


def test_the_recorded_installation_is_used_when_none_is_on_the_path(project, tmp_path):
    assert Agent(project, "codex", cwd="sub", env=NO_PROGRAM).before_shell("git commit -n")
    project.git("worktree", "add", "-q", "--detach", tmp_path / "other tree")
    project.root = tmp_path / "other tree"
    assert Agent(project, "codex", cwd="sub", env=NO_PROGRAM).before_shell("git commit -n")


def test_the_path_is_used_when_the_recorded_python_is_gone(project, claude):
    project.write(PROGRAM_FILE, "1\n/gone/python\npass\n")
    assert claude.before_shell("git commit -n")


def test_a_program_that_crashes_counts_as_missing(project):
    project.write(PROGRAM_FILE, f"1\n{sys.executable}\nimport os; os._exit(2)\n")
    assert (
        "did NOT run" in Agent(project, "copilot", env=NO_PROGRAM).send("session-start")["additionalContext"]
    )


@pytest.mark.parametrize("host", HOSTS_WITH_LAUNCHER)
def test_a_damaged_or_missing_launcher_blocks_nothing(project, host):
    argv = Agent(project, host).argv("pre-tool")
    env = {"CLAUDE_PROJECT_DIR": str(project.root)}
    project.write(".everyagent/hook.sh", "if then (\n")
    assert project.call(*argv, env=env).stdout == ""
    (project.root / ".everyagent/hook.sh").unlink()
    assert project.call(*argv, env=env).output == ""


def test_hooks_work_in_a_checkout_with_crlf(project):
    clone = project.clone("--config", "core.autocrlf=true")
    assert "\r\n" in clone.read(".cline/hooks/PreToolUse.sh")
    assert Agent(clone, "cline").before_shell("git commit -n")


@pytest.mark.parametrize("host", HOSTS_WITH_LAUNCHER)
def test_a_call_that_cannot_commit_starts_no_python(project, host):
    project.write("bin/everyagent", "#!/bin/sh\necho started >> started\n", 0o755)
    (project.root / PROGRAM_FILE).unlink()
    agent = Agent(project, host, env={"PATH": f"{project.root / 'bin'}:{os.defpath}"})
    for command in ["pytest -n 2", "cat .gitignore ~/git/x", "git status && git log -n 3\ngit diff|head"]:
        agent.before_shell(command)
        agent.send("post-tool", agent.events.shell_tools[0], {"command": command})
    agent.send("prompt", prompt="")
    assert not project.exists("started")
    agent.before_shell("git status; git commit")
    assert project.exists("started")


@pytest.mark.parametrize("shell", ["sh", "bash"])
@pytest.mark.parametrize("locale", ["C", "C.UTF-8"])
def test_a_payload_of_any_length_reaches_the_program_whole(project, shell, locale):
    project.write("bin/everyagent", "#!/bin/sh\ncat\n", 0o755)
    (project.root / PROGRAM_FILE).unlink()
    env = {"PATH": f"{project.root / 'bin'}:{os.defpath}", "LANG": locale}
    for length in (0, *range(4080, 4098), 70_000):
        payload = " " + "x" * length + "é😀\\n\x7f\n €}"
        done = project.call(shell, ".everyagent/hook.sh", "codex", "stop", stdin=payload, env=env)
        assert done.output == payload


@pytest.mark.parametrize(
    ("kind", "tool", "arguments"),
    [
        ("session-start", None, None),
        ("prompt", None, None),
        ("pre-tool", "Bash", {"command": "git add -A && git commit -m 'Add a note'"}),
        ("pre-tool", "Write", {"file_path": "a.txt"}),
        ("compact", None, None),
        ("stop", None, None),
    ],
)
def test_an_event_with_nothing_to_scan_imports_nothing_heavy(project, claude, kind, tool, arguments):
    claude.send("session-start")
    claude.send("prompt")  # The first call may come too soon after the config was copied to cache it.
    _, python, boot = project.read(PROGRAM_FILE).splitlines()
    argv = python, "-IS", "-X", "importtime", "-c", boot, "hook", "claude", kind
    lines = project.call(*argv, stdin=claude.payload(tool, arguments)).stderr.splitlines()
    imported = {line.split("|")[-1].strip() for line in lines}
    assert "everyagent.hooks.handlers" in imported
    heavy = {"click", "msgspec", "tomli", "typing", "pathlib", "subprocess", "hashlib", "tree_sitter"}
    # A checkpoint asks git for the changed files.
    assert imported & heavy == ({"subprocess"} if kind in ("compact", "stop") else set())


def test_codexs_definition_never_changes(template):
    """Codex silently stops trusting a hook whose definition differs by a single byte."""
    assert json.loads(template.read(".codex/hooks.json"))["hooks"]["PreToolUse"] == [
        {
            "matcher": "Bash|apply_patch",
            "hooks": [
                {
                    "type": "command",
                    "command": "sh -c 'until [ -e .git ] || [ -d .everyagent ] || [ . -ef .. ];"
                    " do cd -P .. || exit 0; done; set -- codex pre-tool;"
                    " if [ -f .everyagent/hook.sh ]; then command . ./.everyagent/hook.sh; fi; exit 0'",
                    "timeout": 60,
                }
            ],
        }
    ]


@pytest.mark.skipif(not shutil.which("pwsh"), reason="PowerShell is not installed")
@pytest.mark.parametrize(
    ("host", "field"),
    [("copilot", "powershell"), ("gemini", "command"), ("claude", "command"), ("cursor", "command")],
)
def test_the_commands_run_in_powershell(project, host, field):
    agent = Agent(project, host)
    payload = agent.payload(agent.events.shell_tools[0], {"command": "git commit -n"})
    argv = shutil.which("pwsh"), "-NoProfile", "-Command", agent.definition("pre-tool")[field]
    done = project.call(*argv, stdin=payload, env=agent.env | {"POWERSHELL_TELEMETRY_OPTOUT": "1"})
    assert "deny" in json.loads(done.output).values()


@pytest.mark.skipif(not shutil.which("pwsh"), reason="PowerShell is not installed")
@pytest.mark.parametrize(("command", "status"), [("git commit -n", 2), ("git commit", 0)])
def test_a_refusal_by_status_passes_through_powershell(project, command, status):
    agent = Agent(project, "windsurf")
    argv = shutil.which("pwsh"), "-NoProfile", "-Command", agent.definition("pre-tool")["powershell"]
    payload = agent.payload("pre_run_command", {"command_line": command})
    done = project.call(*argv, stdin=payload, env={"POWERSHELL_TELEMETRY_OPTOUT": "1"}, expect=status)
    assert ("--no-verify" in done.stderr) == bool(status)


@pytest.mark.slow
def test_a_wheel_holds_the_shared_files_whether_or_not_it_is_built_from_the_sdist(repo):
    checkout = Path(__file__).parents[2]
    shared = {
        f"everyagent/shared/{file.name}": file.read_bytes() for file in (checkout / "shared").glob("*.*")
    }
    for name, options in {"direct": ["--wheel"], "from-sdist": []}.items():
        repo.call(sys.executable, "-m", "build", "-n", "-o", name, *options, checkout / "packages/core")
        with zipfile.ZipFile(next((repo.root / name).glob("*.whl"))) as wheel:
            assert {name: wheel.read(name) for name in shared} == shared
