import json
import re

import pytest

from everyagent.sync.lockfile.hashes import digest_value
from tests.sync import files_containing, init, replace, table

CONFIG = ".everyagent/config.toml"


def servers(**entries):
    return json.dumps({"mcpServers": entries})


def test_variables_are_written_in_each_hosts_syntax_and_never_by_value(repo):
    repo.write("opencode.json", '{"share": "disabled"}\n')
    init(repo)
    secrets = {"T": "value-of-t", "B": "value-of-b"}
    repo.run("mcp", "add", "local", "--env", "T", "--", "run", "--flag", env=secrets)
    added = repo.run(
        "mcp", "add", "web", "https://x.invalid", "-H", "Authorization: Bearer ${B}", env=secrets
    )
    for path, key in [(".cursor/mcp.json", "mcpServers"), (".vscode/mcp.json", "servers")]:
        assert table(repo, path)[key]["local"]["env"] == {"T": "${env:T}"}
        assert table(repo, path)[key]["web"]["headers"] == {"Authorization": "Bearer ${env:B}"}
    codex = table(repo, ".codex/config.toml")["mcp_servers"]
    assert codex["local"] == {"command": "run", "args": ["--flag"], "env_vars": ["T"]}
    assert codex["web"] == {"url": "https://x.invalid", "bearer_token_env_var": "B"}
    assert files_containing(repo, "{env:T}") == [
        ".cursor/mcp.json",
        ".opencode/opencode.json",
        ".roo/mcp.json",
        ".vscode/mcp.json",
    ]
    assert re.search(
        r"kilo.*: mcp web: not delivered: the host has no way to pass the variable B", added.stdout
    )
    assert files_containing(repo, "value-of") == []
    assert repo.report("mcp", "list")["servers"]["local"]["args"] == ["--flag"]


def test_servers_are_merged_and_a_conflict_leaves_each_host_its_own(repo):
    repo.write(
        ".mcp.json",
        servers(a={"command": "a"}, c={"command": "one"}, d={"command": "d", "env": {"T": "${T}"}}),
    )
    repo.write(
        ".cursor/mcp.json",
        servers(b={"command": "b"}, c={"command": "two"}, d={"command": "d", "env": {"T": "${env:T}"}}),
    )
    assert (
        "mcp c: conflict: it differs between .mcp.json and .cursor/mcp.json"
        in init(repo, "claude", "cursor").stdout
    )
    assert {"a", "b", "d"} == {*table(repo, CONFIG)["mcp"]} - {"everyagent"}
    assert table(repo, ".mcp.json")["mcpServers"]["c"] == {"command": "one"}
    assert table(repo, ".cursor/mcp.json")["mcpServers"]["c"] == {"command": "two"}
    repo.run("sync", "--check")


def test_a_server_with_an_input_prompt_stays_in_vs_code(lived):
    assert "`${input:db-pass}` is not portable" in init(lived).stdout
    assert files_containing(lived, "db-mcp") == [".vscode/mcp.json"]


@pytest.mark.parametrize("ignored", [True, False])
@pytest.mark.parametrize(
    "entry",
    [
        {"command": "x", "env": {"API_TOKEN": "hunter2"}},
        {"command": "x", "args": ["--api-key", "hunter2"]},
        {"command": "x", "args": ["postgres://me:hunter2@db/x"]},
        {"url": "https://x.invalid/?key=hunter2"},
        {"url": "https://x.invalid", "headers": {"Authorization": "Bearer hunter2"}},
    ],
)
def test_a_literal_token_is_copied_nowhere(repo, entry, ignored):
    repo.write(".cursor/mcp.json", servers(s=entry))
    repo.write(".gitignore", ".cursor/mcp.json\n" * ignored)
    output = init(repo, "claude", "cursor").stdout
    assert files_containing(repo, "hunter2") == [".cursor/mcp.json"]
    assert "put it in a variable" in output and "hunter2" not in output


def test_mcp_add_refuses_what_it_cannot_keep_safe(repo):
    init(repo, "claude")
    repo.run("mcp", "add", "a", "--", "one")
    before = repo.snapshot()
    assert "literal token" in repo.run("mcp", "add", "b", "-e", "TOKEN=hunter2", "--", "x", expect=2).stderr
    assert "already" in repo.run("mcp", "add", "a", "--", "two", expect=2).stderr
    assert "URL, or its command" in repo.run("mcp", "add", "b", expect=2).stderr
    assert "Did you mean 'a'" in repo.run("mcp", "remove", "aa", expect=2).stderr
    assert repo.snapshot() == before


def test_a_limited_or_disabled_server_is_not_given_to_other_hosts(repo):
    entries = {"few": {"command": "FEW", "includeTools": ["a"]}, "off": {"command": "OFF", "disabled": True}}
    repo.write(".gemini/settings.json", servers(**entries))
    init(repo, "claude", "gemini")
    assert files_containing(repo, "FEW") == [CONFIG, ".gemini/settings.json"]
    assert files_containing(repo, "OFF") == [".gemini/settings.json"]


def test_text_that_a_host_would_act_on_is_withheld(repo):
    init(repo, "pi", "opencode")
    output = repo.run("mcp", "add", "s", "-e", "A=!date", "-e", "B={file:/etc/passwd}", "--", "RUN").stdout
    assert files_containing(repo, "RUN") == [CONFIG]
    assert "would act on `!`" in output and "would act on `{file:/etc/passwd}`" in output


def test_a_removed_server_or_host_is_gone_also_when_a_teammate_syncs(lived):
    init(lived)
    lived.commit()
    clone = lived.clone()
    clone.run("mcp", "remove", "catalog")
    assert files_containing(clone, "catalog-mcp") == []
    clone.write(CONFIG, clone.read(CONFIG).replace(', "gemini"', ""))
    clone.run("sync")
    assert not [path for path in clone.snapshot() if "gemini" in path.lower()]


def test_a_file_that_git_ignores_is_synced_but_is_no_drift_in_a_clone(repo):
    repo.write(".gitignore", ".cursor/\n")
    init(repo, "cursor")
    repo.run("mcp", "add", "s", "--", "one")
    repo.commit()
    clone = repo.clone()
    clone.run("sync", "--check")
    clone.run("sync")
    assert clone.git("status", "--porcelain") == ""
    repo.write(CONFIG, repo.read(CONFIG).replace('"one"', '"two"'))
    repo.run("sync")
    repo.commit()
    clone.git("pull", "-q")
    clone.run("sync")
    assert table(clone, ".cursor/mcp.json")["mcpServers"]["s"] == {"command": "two"}


def test_pull_carries_no_token_into_the_config(repo):
    init(repo, "claude", "codex")
    repo.run("mcp", "add", "tracker", "--env=TRACKER_TOKEN", "--", "tracker-mcp")
    repo.write(".mcp.json", repo.read(".mcp.json").replace("${TRACKER_TOKEN}", "pasted-for-now"))
    assert "TRACKER_TOKEN holds a literal token" in repo.run("sync", "--pull", expect=2).stderr
    assert files_containing(repo, "pasted-for-now") == [".mcp.json"]


def test_a_null_is_not_taken_for_text(repo):
    repo.write(".mcp.json", '{"mcpServers": {"a": {"command": "a", "env": {"MODE": null}}}}')
    assert "one of its values is null" in init(repo, "claude", "codex").stdout
    assert files_containing(repo, "null") == [".mcp.json"]


VIBE = ".vibe/config.toml"
LISTED = """\
theme = "dark"

# Mine alone.
[[mcp_servers]]
name = "vault"
transport = "http"
url = "https://vault.invalid"  # staging

[mcp_servers.auth]
type = "oauth"
scopes = []

[[mcp_servers]]
name = "line"
transport = "stdio"
command = "npx -y line-mcp"

[[mcp_servers]]
name = "both"
transport = "stdio"
command = ["npx", "-y"]
args = ["both-mcp"]
"""


def listed(repo):
    return {entry.pop("name"): entry for entry in table(repo, VIBE)["mcp_servers"]}


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_servers_in_a_list_are_adopted_changed_and_taken_out_by_name(repo, newline):
    repo.write(VIBE, original := LISTED.replace("\n", newline))
    said = init(repo, "vibe", "claude").stdout
    assert "mcp line: not adopted: its `command` is a whole" in said
    assert table(repo, ".mcp.json")["mcpServers"].keys() == {"both"}
    assert table(repo, ".mcp.json")["mcpServers"]["both"]["args"] == ["-y", "both-mcp"]
    for name in ("one", "two"):
        repo.run("mcp", "add", name, "--", f"my {name}", "--flag")
    mine = '[[mcp_servers]]\n# Later.\nname = "later"\ntransport="stdio"\ncommand="x"\n'.replace(
        "\n", newline
    )
    repo.write(VIBE, repo.read(VIBE) + mine)
    replace(repo, CONFIG, "my one", "my first")
    repo.run("sync")
    assert listed(repo)["one"] == {"transport": "stdio", "command": ["my first", "--flag"]}
    replace(repo, VIBE, "my two", "my second")
    repo.run("sync", "--check", expect=1)
    repo.run("sync")
    assert table(repo, ".mcp.json")["mcpServers"]["two"]["command"] == "my second"
    repo.run("remove", "--all")
    assert repo.read(VIBE) == original + mine


@pytest.mark.parametrize("before", [None, "mcp_servers = []\n", "mcp_servers = [1, {name = 2}] # odd\n"])
def test_a_list_of_servers_is_left_as_it_was_found(repo, before):
    if before:
        repo.write(VIBE, before)
    init(repo, "vibe")
    repo.run("mcp", "add", "one", "--", "run")
    assert table(repo, VIBE)["mcp_servers"][-1]["name"] == "one"
    repo.run("remove", "--all")
    assert (repo.read(VIBE) if repo.exists(VIBE) else None) == before


def test_a_table_in_place_of_the_list_is_refused(repo):
    repo.write(VIBE, '[mcp_servers.a]\ncommand = "a"\n')
    repo.write(CONFIG, '[mcp.b]\ncommand = "b"\n')
    assert "`mcp_servers` must be a list" in repo.run("init", "--host=vibe", expect=2).stderr


@pytest.mark.parametrize("kind", ["key", "item", "made"])
def test_a_lockfile_that_claims_a_whole_list_of_servers_removes_none(repo, kind):
    repo.write(VIBE, "mcp_servers = []\n")
    init(repo, "vibe")
    lock = json.loads(repo.read(".everyagent/lock.json"))
    lock["entries"] += [{"path": VIBE, "kind": kind, "key": ["mcp_servers[]"], "hash": digest_value({})}]
    lock["entries"] += [{"path": VIBE, "kind": "made", "key": ["other[]"]}]
    repo.write(".everyagent/lock.json", json.dumps(lock))
    repo.run("mcp", "add", "one", "--", "run")
    assert [*listed(repo)] == ["one"]
