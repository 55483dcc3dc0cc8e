"""VS Code has no headless mode. Its server, as code-server builds it, is opened in a browser that has one."""

import json
import os
import shutil
from pathlib import Path

import pytest

from everyagent.hosts.schema.run import Package, Run, Tool
from everyagent.verify.driver import Launch, free_port
from everyagent.verify.driver import drive as drive_host
from scripts import toolbox

PACKAGE = Package("npm", "code-server", "4.139.1")
DATA = ".local/share/code-server"
MANIFEST = {
    "name": "ask",
    "publisher": "tests",
    "version": "1.0.0",
    "engines": {"vscode": "^1.139.0"},
    "main": "ask.js",
    "activationEvents": ["onStartupFinished"],
}
SCRIPT = """\
"$0" --auth none --bind-addr "$1" --disable-telemetry --disable-update-check --disable-workspace-trust . &
until [ -e "$HOME/.local/share/code-server/code-server-ipc.sock" ]; do sleep 0.2; done
[ "$(id -u)" = 0 ] && as_root=--no-sandbox
chromium --headless $as_root --disable-background-networking --remote-debugging-port=0 "http://$1/" &
until [ -e "$HOME/answered" ]; do sleep 0.2; done
"""
FILE = {"filePath": "{project}/{path}"}
RUN = Run(
    "code-server",
    PACKAGE,
    args=(),
    prompt=(),
    tools={
        "shell": Tool(
            "run_in_terminal", {"command": "{command}", "explanation": "-", "goal": "-", "mode": "sync"}
        ),
        "read": Tool("read_file", FILE | {"startLine": 1, "endLine": 99}),
        "write": Tool("create_file", FILE | {"content": "{content}"}),
    },
    home={
        f"{DATA}/User/settings.json": {"chat.permissions.default": "autoApprove"},
        f"{DATA}/extensions/tests.ask-1.0.0/package.json": MANIFEST,
    },
)


def models(port):
    model = {
        "id": "m",
        "name": "m",
        "url": f"http://127.0.0.1:{port}/v1/chat/completions",
        "toolCalling": True,
    }
    model |= {"vision": False, "maxInputTokens": 128_000, "maxOutputTokens": 4000}
    return [{"name": "scripted", "vendor": "customendpoint", "apiKey": "dummy", "models": [model]}]


@pytest.fixture
def repo(short_repo):
    return short_repo


@pytest.fixture
def drive(repo, monkeypatch):
    """`drive(shell("git status"))` runs the editor's own agent, which it calls Local, in `repo`."""
    if not (shutil.which("chromium") and os.path.exists("/usr/include/gssapi")):
        pytest.skip("needs Debian's chromium and libkrb5-dev")
    monkeypatch.setenv("npm_config_legacy_peer_deps", "true")
    server = toolbox.install(PACKAGE, "code-server")

    def run(*steps, prompt="Carry on, please.", env=None, port=None):
        port = port or free_port()
        repo.write(repo.home / DATA / "User/chatLanguageModels.json", json.dumps(models(port)))
        repo.write(
            repo.home / DATA / "extensions/tests.ask-1.0.0/ask.js",
            Path(__file__).with_name("ask.js").read_text(),
        )
        path = (str(toolbox.node_folder()), *repo.env["PATH"].split(os.pathsep))
        argv = ("-c", SCRIPT, str(server), f"127.0.0.1:{free_port()}")
        given = {"PROMPT": prompt} | (env or {})
        launch = Launch(Path("/bin/sh"), repo.root, repo.home, argv=argv, path=path, env=given, port=port)
        outcome = drive_host(RUN, launch, steps)
        assert (outcome.status, outcome.unused) == (0, 0), outcome.output
        return outcome

    return run
