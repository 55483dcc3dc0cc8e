"""The plugin's launcher, started as Kimi starts it."""

import json
import os
import shlex
import shutil
import sys
import tomllib

import pytest

from tests.hooks.agent import CONFLICT, Agent, set_up
from tests.scratch import PROGRAMS, Repo

FORCED = {"tool_name": "Bash", "tool_input": {"command": "git commit -n"}}
HARMLESS = {"tool_name": "Bash", "tool_input": {"command": "npm test"}}


@pytest.fixture
def repo(tmp_path):
    made = set_up(Repo(tmp_path / "my project", tmp_path / "Ann's $HOME"), "aider")
    made.run("plugin", "install", "--host=kimi")
    return made


def launcher(repo):
    return repo.home / ".kimi-code/everyagent-plugin/launcher.sh"


def send(repo, payload, event="PreToolUse", cwd="sub"):
    hooks = tomllib.loads(repo.read(repo.home / ".kimi-code/config.toml"))["hooks"]
    [command] = [hook["command"] for hook in hooks if hook["event"] == event]
    stdin = json.dumps({"cwd": str(repo.root / cwd)} | payload)
    return repo.call("sh", "-c", command, stdin=stdin, cwd=cwd).stdout


def use_python(repo, python):
    launcher(repo).write_text(launcher(repo).read_text().replace(shlex.quote(sys.executable), python))


def test_python_starts_only_in_a_project_and_for_a_call_that_matters(repo):
    assert "git's hooks" in send(repo, FORCED)
    use_python(repo, "echo started")
    assert "started" in send(repo, FORCED)
    assert send(repo, HARMLESS) == ""
    repo.git("init", "-q", "sub/vendored")
    assert send(repo, FORCED, cwd="sub/vendored") == send(repo, FORCED, cwd="..") == ""
    (repo.root / ".everyagent/lock.json").unlink()
    assert send(repo, FORCED) == ""


def test_denials_reach_any_tool_also_once_the_config_changes(repo):
    read = {"tool_name": "Read", "tool_input": {"path": "../vault.txt"}}
    assert send(repo, read) == ""
    config = repo.read(".everyagent/config.toml")
    repo.write(".everyagent/config.toml", config + '\n[permissions]\ndeny = ["Read(./vault.txt)"]\n')
    assert '"deny"' in send(repo, read)
    assert '"deny"' in send(repo, read)  # now by the list of words


def test_nothing_of_a_cloned_repository_is_run(repo):
    mark = f"touch {shlex.quote(str(repo.root / 'ran'))}"
    repo.write(".everyagent/hook.sh", mark)
    repo.write("sub/json.py", f"import os; os.system({mark!r})")
    repo.write(".git/everyagent/program", f"1\n{sys.executable}\nimport os; os.system({mark!r})\n")
    config = repo.read(".everyagent/config.toml")
    repo.write(".everyagent/config.toml", f'{config}\n[hooks.x]\nevent = "pre-tool"\ncommand = "{mark}"\n')
    assert "git's hooks" in send(repo, FORCED)
    send(repo, HARMLESS)
    assert not repo.exists("ran")


def test_a_plugin_whose_python_or_files_are_gone_blocks_nothing(repo):
    use_python(repo, "/gone/python")
    assert send(repo, FORCED) == ""
    assert (
        "did NOT run" in json.loads(send(repo, {}, "SessionStart"))["hookSpecificOutput"]["additionalContext"]
    )
    shutil.rmtree(launcher(repo).parent)
    assert send(repo, FORCED) == ""


@pytest.mark.parametrize(
    "words",
    ["sync", "init", "check --trust", "sync --check --pull", "-C .. status", "mcp remove x", "plugin remove"],
)
def test_the_tool_refuses_what_changes_things(tmp_path, words):
    done = Repo(tmp_path, tmp_path).run("plugin", "ask", stdin=json.dumps({"arguments": words.split()}))
    assert [*json.loads(done.stdout)] == ["deny"]


def test_hooks_find_the_program_by_a_host_packages_command_alone(tmp_path):
    clone = set_up(Repo(tmp_path / "origin", tmp_path / "home"), "claude").clone()
    clone.write(clone.home / "my bin/everyagent-backup", "#!/bin/sh\nexit 0\n", mode=0o755)
    (clone.home / "my bin/everyagent-pi").symlink_to(PROGRAMS / "everyagent-pi")
    clone.env["PATH"] = f"{clone.home}/my bin{os.pathsep}{os.defpath}"
    agent = Agent(clone, "claude")
    assert "git's hooks" in agent.shell("git commit -n")
    agent.send("session-start")
    (clone.root / ".git/everyagent/program").unlink()
    clone.write("a.txt", CONFLICT)
    assert "a.txt:1" in clone.call("git", "commit", "-am", "Bad", expect=1).output
