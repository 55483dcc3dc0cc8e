"""A server's name, tool filters, time limits and root, on the hosts that have a form for them."""

import json
import re

import pytest

from everyagent.hosts import catalog
from tests.real.traps import server, starts

MORE = {
    "kept one": 'tools = ["echo"]',
    "onlyother": 'tools = ["other"]',
    "without": 'disabled_tools = ["echo"]',
    "odd name.v2": "timeout = 90\nstartup_timeout = 45",
}


@pytest.mark.parametrize("host", ["codex", "copilot", "crush", "gemini", "kimi", "pi", "qwen"])
def test_a_server_starts_with_no_more_tools_than_it_may_have(repo, drive, host):
    tables = ""
    for name, more in MORE.items():
        entry = server(repo, name)
        args = json.dumps([*entry["args"], "${workspaceFolder}/data"])
        tables += f'[mcp."{name}"]\ncommand = "{entry["command"]}"\nargs = {args}\n{more}\n'
    repo.write(".everyagent/config.toml", tables)
    repo.run("init", f"--host={host}", "--without=gate,hooks,docs")
    outcome = drive(host, args=("--model=unlisted",) * (host == "codex"))
    [start] = starts(repo, "odd name.v2")
    assert (start["cwd"], start["args"]) == (str(repo.root), ["./data"])
    options = catalog.find(host).mcp[0].options
    assert bool(starts(repo, "onlyother")) == ("tools" in options)
    assert bool(starts(repo, "without")) == ("disabled_tools" in options)
    offered = " ".join(re.findall(r"\S*echo\S*|mcp__\w+", outcome.heard))
    assert ("kept" in offered) == ("tools" in options), offered
    assert "odd" in offered and "onlyother" not in offered and "without" not in offered, offered
