"""The launcher and its commands: finding everyagent, doing without it, and seldom starting Python."""

import json
import os
import re
import shlex
import shutil
import sys
import zipfile
from pathlib import Path

import pytest

from tests.hooks.agent import Agent, set_up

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
    "qoder",
]
CLONE_SCRIPT = ".git/everyagent/hook-v1.sh"
CONFIG = ".everyagent/config.toml"


def use_program(repo, command):
    """Makes the clone's script start `command` in place of the installation that it has recorded."""
    repo.write(CLONE_SCRIPT, re.sub(r"(?m)^run .*", lambda _: f"run {command}", repo.read(CLONE_SCRIPT)))


def warm_up(agent):
    """Gives the clone the host's trigger words, in a way that suits a shell that compares whole seconds."""
    config = agent.repo.root / CONFIG
    os.utime(config, (config.stat().st_mtime - 5,) * 2)
    agent.before_shell("git commit")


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
    project.write(CLONE_SCRIPT, "run /gone/python 2>/dev/null\n")
    assert claude.before_shell("git commit -n")
    assert Agent(project, "claude", env=NO_PROGRAM).before_shell("git commit -n")


def test_a_program_that_crashes_counts_as_missing(project):
    use_program(project, "sh -c 'exit 2'")
    assert (
        "did NOT run" in Agent(project, "copilot", env=NO_PROGRAM).send("session-start")["additionalContext"]
    )


@pytest.mark.parametrize("host", [*HOSTS_WITH_LAUNCHER, "windsurf"])
def test_a_damaged_or_missing_launcher_blocks_nothing(project, host):
    agent = Agent(project, host)
    project.write(".everyagent/hook.sh", "if then (\n")
    assert project.call(*agent.argv("pre-tool"), env=agent.env).stdout == ""
    (project.root / ".everyagent/hook.sh").unlink()
    assert project.call(*agent.argv("pre-tool"), env=agent.env).stdout == ""


def test_a_payload_in_a_here_document_arrives(project):
    agent = Agent(project, "cursor")
    payload = agent.payload("Shell", {"command": "git commit -n"})
    command = f"{agent.definition('pre-tool')['command']} <<'END'\n{payload}\nEND"
    assert json.loads(project.call("sh", "-c", command).stdout)["permission"] == "deny"


@pytest.mark.parametrize("host", ["claude", "codex", "cline", "qoder", "kiro"])
@pytest.mark.parametrize("folder", ["apps/web", 'it\'s $(touch ran) "é"'])
def test_a_project_in_a_subfolder_of_its_repository(repo, host, folder):
    repo.write(f"{folder}/{CONFIG}", "")
    repo.write(f"{folder}/src/a.txt", "a\n")
    repo.run("init", f"--host={host}", cwd=folder)
    repo.commit()
    repo.git("worktree", "add", "-q", "--detach", repo.root.parent / "linked")
    for top in (repo.root, repo.root.parent / "linked"):
        repo.root = top / folder
        agent = Agent(repo, host, cwd="src", env=NO_PROGRAM)
        assert "--no-verify" in json.dumps(agent.before_shell("git commit -n"))
        assert not list(top.rglob("ran"))


def test_nothing_that_a_repository_holds_is_taken_for_the_clones_script(repo):
    """Git takes a folder with these files for a bare repository."""
    repo.write(f"web/{CONFIG}", "")
    repo.run("init", "--host=claude", "--without=gate", cwd="web")
    for path, text in {"HEAD": "ref: refs/heads/main\n", "objects/a": "", "refs/a": ""}.items():
        repo.write(f"web/{path}", text)
    repo.write("web/everyagent/hook-v1.sh", "touch ran\n")
    repo.commit()
    clone = repo.clone()
    clone.git("worktree", "add", "-q", "--detach", clone.root.parent / "linked")
    for top in (clone.root, clone.root.parent / "linked"):
        clone.root = top / "web"
        assert "did NOT run" in json.dumps(
            Agent(clone, "claude", top.name, env=NO_PROGRAM).send("session-start")
        )
        assert not clone.exists("ran")


def test_a_loader_gets_the_shim_even_if_gits_folder_cannot_be_written(project, tmp_path):
    def load():
        argv = "sh", ".everyagent/hook.sh", "pi", "load"
        return Path.from_uri(project.call(*argv, env={"TMPDIR": str(tmp_path)}).stdout)

    shim = load()
    assert shim.is_relative_to(project.root / ".git")
    text = shim.read_text()
    shutil.rmtree(shim.parent)
    shim.parent.write_text("in the way")
    assert load().read_text() == text


def test_a_team_hook_sees_the_right_repository_in_a_linked_worktree(repo):
    repo.write(CONFIG, '[hooks.where]\nevent = "prompt"\ncommand = "cd sub && git rev-parse --show-prefix"\n')
    set_up(repo, "codex").git("worktree", "add", "-q", "--detach", repo.root.parent / "linked")
    repo.root = repo.root.parent / "linked"
    assert Agent(repo, "codex").send("prompt")["hookSpecificOutput"]["additionalContext"] == "sub/"


def test_hooks_work_in_a_checkout_with_crlf(project):
    clone = project.clone("--config", "core.autocrlf=true")
    assert "\r\n" in clone.read(".cline/hooks/PreToolUse.sh")
    assert Agent(clone, "cline").before_shell("git commit -n")


@pytest.mark.parametrize("host", HOSTS_WITH_LAUNCHER)
def test_a_call_that_cannot_commit_starts_no_python(project, host):
    agent = Agent(project, host)
    warm_up(agent)
    use_program(project, "touch started")
    for command in ["pytest -n 2", "cat .gitignore ~/git/x", "git status && git log -n 3\ngit diff|head"]:
        agent.before_shell(command)
        agent.send("post-tool", agent.events.shell_tools[0], {"command": command})
    agent.send("prompt", prompt="")
    assert not project.exists("started")
    agent.before_shell("git status; git commit")
    assert project.exists("started")


def test_a_denial_applies_as_soon_as_the_config_has_it(project, claude):
    warm_up(claude)
    assert claude.before_shell("terraform destroy") == {}
    project.write(CONFIG, project.read(CONFIG) + '[permissions]\ndeny = ["Bash(terraform *)"]\n')
    assert claude.before_shell("terraform destroy")
    assert claude.before_shell("terraform destroy")  # This time, by the list of words.


@pytest.mark.parametrize("shell", ["sh", "bash"])
@pytest.mark.parametrize("locale", ["C", "C.UTF-8"])
def test_a_payload_of_any_length_reaches_the_program_whole(project, shell, locale):
    use_program(project, "cat")
    env = {"LANG": locale}
    for length in (0, 70_000):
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
    _, python, _, _, boot, *_ = shlex.split(project.read(CLONE_SCRIPT).splitlines()[-1])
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
                    "command": 'git -c "alias.everyagent=!sh .everyagent/hook.sh codex pre-tool || true"'
                    " everyagent",
                }
            ],
        }
    ]


@pytest.mark.skipif(not shutil.which("pwsh"), reason="PowerShell is not installed")
@pytest.mark.parametrize(
    ("host", "field"),
    [("copilot", "powershell"), *((host, "command") for host in ("gemini", "codex", "cursor", "qoder"))],
)
def test_the_commands_run_in_powershell(project, host, field):
    agent = Agent(project, host)
    payload = agent.payload(agent.events.shell_tools[0], {"command": "git commit -n"})
    argv = shutil.which("pwsh"), "-NoProfile", "-Command", agent.definition("pre-tool")[field]
    done = project.call(*argv, stdin=payload, env=agent.env | {"POWERSHELL_TELEMETRY_OPTOUT": "1"})
    assert '"deny"' in done.stdout


@pytest.mark.skipif(not shutil.which("pwsh"), reason="PowerShell is not installed")
def test_claude_codes_command_blocks_nothing_when_copilot_runs_it_in_powershell(project, claude):
    argv = shutil.which("pwsh"), "-NoProfile", "-Command", claude.definition("pre-tool")["command"]
    (project.home / "no-sh").mkdir(exist_ok=True)  # Windows seldom has `sh` on the PATH.
    shutil.copy(shutil.which("dirname"), project.home / "no-sh")  # `pwsh` may be a script that needs it.
    for path in (os.defpath, str(project.home / "no-sh")):
        assert project.call(*argv, env={"PATH": path, "POWERSHELL_TELEMETRY_OPTOUT": "1"}).stdout == ""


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
