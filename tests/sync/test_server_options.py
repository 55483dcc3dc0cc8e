"""A server arrives with all that it needs, or not at all."""

import json

import pytest

from tests.sync import files_containing, init, replace, table

CONFIG = ".everyagent/config.toml"
URL = "https://wiki.invalid/mcp"


def entries(repo, path):
    found = table(repo, path)
    return next(found[key] for key in ("mcpServers", "mcp_servers", "servers", "mcp") if key in found)


def test_an_oauth_client_is_adopted_and_written_in_each_hosts_form(repo):
    oauth = {"clientId": "team", "scopes": "read write", "callbackPort": 8123}
    repo.write(
        ".mcp.json", json.dumps({"mcpServers": {"wiki": {"type": "http", "url": URL, "oauth": oauth}}})
    )
    output = init(repo, "claude", "codex", "cursor", "gemini", "zed").stdout
    scopes = ["read", "write"]
    assert table(repo, CONFIG)["mcp"]["wiki"]["oauth"] == {
        "client_id": "team",
        "scopes": scopes,
        "callback_port": 8123,
    }
    assert entries(repo, ".codex/config.toml")["wiki"] == {
        "url": URL,
        "scopes": scopes,
        "oauth": {"client_id": "team", "callback_port": 8123},
    }
    assert entries(repo, ".gemini/settings.json")["wiki"]["oauth"] == {
        "clientId": "team",
        "scopes": scopes,
        "enabled": True,
    }
    assert "zed: mcp wiki: not delivered: the host cannot take its `oauth.client_id`" in output
    assert "cursor, gemini: mcp wiki: the host picks its own redirect address" in output
    assert not repo.exists(".zed")
    replace(repo, ".cursor/mcp.json", '"team"', '"${env:CLIENT}", "CLIENT_SECRET": "hunter2"')
    assert "literal token" in repo.run("sync", "--pull", expect=2).stderr
    replace(repo, ".cursor/mcp.json", "hunter2", "${env:SECRET}")
    repo.run("sync")
    assert entries(repo, ".gemini/settings.json")["wiki"]["oauth"]["clientSecret"] == "${SECRET}"


def test_a_server_is_never_sent_without_its_credentials_or_transport(repo):
    theirs = {
        "helper": {"type": "http", "url": f"{URL}/HELPER", "headersHelper": "./token.sh"},
        "odd": {"type": "http", "url": f"{URL}/ODD", "oauth": {"clientId": "a", "xaa": True}},
        "socket": {"type": "ws", "url": "wss://wiki.invalid/SOCKET"},
        "both": {"type": "http", "url": URL, "headersHelper": "./token.sh"},
    }
    repo.write(".mcp.json", json.dumps({"mcpServers": theirs}))
    cursors = {"both": {"url": URL}, "file": {"command": "FILE", "envFile": ".env"}}
    repo.write(".cursor/mcp.json", json.dumps({"mcpServers": cursors}))
    output = init(repo, "claude", "codex", "cursor").stdout
    assert not repo.exists(".codex") and entries(repo, ".cursor/mcp.json") == cursors
    for reason in ("from `headersHelper`", "from `oauth`", "from `envFile`", "no ws servers"):
        assert reason in output
    replace(repo, CONFIG, "SOCKET", "moved")
    repo.run("sync")
    assert entries(repo, ".mcp.json") == theirs | {
        "socket": {"type": "ws", "url": "wss://wiki.invalid/moved"}
    }


def test_tool_filters_time_limits_names_and_the_root(repo):
    repo.write(
        CONFIG,
        '[mcp.few]\ncommand = "FEW"\ntools = ["a"]\n'
        '[mcp."my db"]\ncommand = "db"\nargs = ["${workspaceFolder}/x"]\ntimeout = 90\nstartup_timeout = 45\n'
        '[mcp.away]\ncommand = "AWAY"\ncwd = "sub"\nargs = ["${workspaceFolder}"]\n',
    )
    output = init(repo, "claude", "codex", "copilot", "vscode").stdout
    assert files_containing(repo, "FEW") == [".codex/config.toml", CONFIG]
    assert "Claude Code reads .mcp.json too, and would ignore the list of tools" in output
    assert files_containing(repo, "AWAY") == [CONFIG, ".vscode/mcp.json"]
    assert entries(repo, ".codex/config.toml")["my_db"] == {
        "command": "db",
        "args": ["./x"],
        "tool_timeout_sec": 90,
        "startup_timeout_sec": 45,
    }
    assert entries(repo, ".mcp.json")["my db"]["timeout"] == 90000
    assert entries(repo, ".vscode/mcp.json")["my db"]["args"] == ["${workspaceFolder}/x"]
    assert "it is called `my_db`" in output
    repo.commit()
    clone = repo.clone()
    assert clone.report("sync")["changes"] == []
    assert "two servers" in clone.run("mcp", "add", "my_db", "--", "OTHER").stdout
    assert entries(clone, ".codex/config.toml")["my_db"] == {"command": "OTHER"}


def test_a_filter_and_the_root_are_adopted(repo):
    few = {"command": "x", "includeTools": ["a"], "excludeTools": ["b"]}
    repo.write(".gemini/settings.json", json.dumps({"mcpServers": {"few": few}}))
    rooted = {"command": "x", "args": ["${workspaceFolder}"]}
    remote = {"url": URL, "headers": {"Authorization": "Bearer ${env:T}"}}
    repo.write(".cursor/mcp.json", json.dumps({"mcpServers": {"rooted": rooted, "remote": remote}}))
    init(repo, "codex", "kiro")
    found = entries(repo, ".codex/config.toml")
    assert found["few"] == {"command": "x", "enabled_tools": ["a"], "disabled_tools": ["b"]}
    assert found["rooted"]["args"] == ["."]
    assert entries(repo, ".kiro/settings/mcp.json")["remote"]["headers"] == {"Authorization": "Bearer ${T}"}


@pytest.mark.parametrize("line", ["tools = []", 'tools = ["a*"]', "timeout = -1", 'oauth.client_id = "a"'])
def test_a_bad_option_is_named(repo, line):
    repo.write(CONFIG, f'[mcp.a]\ncommand = "a"\n{line}\n')
    assert line.split()[0].partition(".")[0] in init(repo, "claude", expect=2).stderr
