"""With every host selected together, what each real host gets from the project."""

import json
import re
import sys
from collections import Counter

import pytest

from everyagent.hosts import catalog
from everyagent.verify import mock_mcp_server
from everyagent.verify.driver import free_port
from everyagent.verify.steps import call, delegate, mcp, read, say, shell, write
from tests.doctor.helpers import findings
from tests.real.hosts import HOSTS, able_to, verified

# A team that has so far used Claude Code. Each text carries a mark, to count how often it arrives.
PROJECT = {
    "AGENTS.md": "Use pnpm. MARK-root\n",
    "api/AGENTS.md": "Migrations are append-only. MARK-nested\n",
    "api/server.ts": "export {};\n",
    "web/page.tsx": "export {};\n",
    ".claude/rules/tone.md": "Write short sentences. MARK-rule\n",
    ".claude/rules/react.md": '---\npaths: ["web/**/*.{ts,tsx}"]\n---\nNo classes. MARK-scoped\n',
    ".cursor/rules/incident.mdc": "---\ndescription: When a review is due\n---\nNo blame. MARK-demand\n",
    ".everyagent/rules/sandbox.md": "---\nhosts: [codex, opencode]\n---\nStay inside. MARK-some\n",
    ".claude/agents/scribe.md": "---\nname: scribe\ndescription: MARK-agent\n---\nWrite the release notes.\n",
    ".claude/skills/cut-release/SKILL.md": "---\nname: cut-release\ndescription: MARK-skill\n---\nTag it.\n",
    ".claude/commands/mend.md": "---\ndescription: Mend a ticket\n---\nMARK-command for ticket $ARGUMENTS\n",
    ".claude/agents/critic.md": (
        "---\nname: critic\ndescription: Reviews\ntools: Read, Grep\ncolor: blue\n---\n"
        "Review the change. MARK-brief\n"
    ),
}
HAND_WRITTEN = {"CLAUDE.md": "Plan first. MARK-claude\n", "GEMINI.md": "Search first. MARK-gemini\n"}
TOKENS = {"TRACKER_TOKEN": "tracker-value", "WIKI_TOKEN": "wiki-value"}

# How a user starts the command. Hosts that expand no command without a terminal load it as a skill.
COMMAND = {
    **{
        host: {"prompt": "/mend 4711"}
        for host in ("claude", "cline", "droid", "gemini", "grok", "pi", "qwen", "vibe")
    },
    **{host: {"prompt": "4711", "args": ("--command", "mend")} for host in ("kilo", "opencode")},
    "codex": {"prompt": "$mend 4711", "args": ("--model=unlisted",)},  # its own models hide the subagents
}
COMMAND_AS_SKILL = {"copilot": call("skill", {"skill": "mend"}), "kimi": call("Skill", {"skill": "mend"})}

# The marks that arrive, each once: in the first request | after files in api/ and web/ were read.
# Grok reads both AGENTS.md and the copy that Claude Code needs beside a hand-written CLAUDE.md.
FROM_THE_ROOT = {
    "aider": "root rule scoped |",
    "claude": "root rule skill agent command claude | nested scoped",
    "cline": "root rule scoped agent command |",
    "codex": "root rule scoped some skill agent command |",
    "continue": "root rule scoped skill |",
    "copilot": "root rule skill agent claude gemini | nested nested scoped command",
    "crush": "root rule scoped demand skill claude gemini |",
    "droid": "root rule scoped skill agent command claude | nested",
    "gemini": "root rule scoped skill agent command gemini | nested",
    "goose": "root rule scoped skill agent | nested",
    "grok": "root root rule scoped skill command claude |",
    "hermes": "root | nested",
    "kilo": "root rule scoped skill agent command | nested",
    "kimi": "root rule scoped skill agent | command",
    "minimax": "root skill |",
    "opencode": "root rule scoped some skill agent command | nested",
    "pi": "root rule scoped skill command |",
    "qwen": "root rule skill agent command | scoped",
    "swival": "root skill claude |",
    "vibe": "root skill command | nested",
}
FROM_A_SUBFOLDER = {
    "aider": "nested",
    "claude": "root nested rule skill agent claude",
    "cline": "nested agent",
    "codex": "root nested rule scoped some skill agent",
    "continue": "nested",
    "copilot": "root nested rule skill agent claude gemini",
    "crush": "nested",
    "droid": "root nested rule scoped skill agent claude",
    "gemini": "root nested rule scoped gemini",
    "goose": "root nested rule scoped",
    "grok": "root root nested nested rule scoped skill claude",
    "hermes": "nested",
    "kilo": "root nested rule scoped skill agent",
    "kimi": "root nested rule scoped skill agent",
    "minimax": "nested skill",
    "opencode": "root nested rule scoped some skill agent",
    "pi": "root nested skill",
    "qwen": "root nested rule",
    "swival": "root nested skill claude",
    "vibe": "root nested",
}

# What shows that a feature arrived. Hermes is only told where the rules are.
EVIDENCE = {
    "instructions": "MARK-root",
    "rules": "MARK-rule|rules/tone.md",
    "skills": "cut-release",
    "commands": "MARK-command",
    "agents": "MARK-agent",
}


def marks(text):
    return Counter(re.findall(r"MARK-(\w+)", text))


def counted(words):
    return Counter(words.split())


def hand_written(host):
    """Not where they would hide AGENTS.md, which is among the traps."""
    hiding = catalog.find(host).instructions.hidden_by
    return {path: text for path, text in HAND_WRITTEN.items() if path not in hiding}


def set_up(repo, files):
    for path, text in files.items():
        repo.write(path, text)
    repo.commit()
    return repo.run("init", "--all", "--without=docs")  # with it, scoped rules come at a write


@pytest.mark.parametrize("host", HOSTS)
def test_from_the_root(repo, drive, host):
    set_up(repo, PROJECT | hand_written(host))
    steps = [read("api/server.ts"), read("web/page.tsx")] if host in able_to("read") else []
    steps += [COMMAND_AS_SKILL[host]] if host in COMMAND_AS_SKILL else []
    outcome = drive(host, *steps, **COMMAND.get(host, {}))
    first = marks(outcome.turns[0].text)
    assert [first, marks(outcome.heard) - first] == [counted(part) for part in FROM_THE_ROOT[host].split("|")]
    shown = {feature for feature, sign in EVIDENCE.items() if re.search(sign, outcome.heard)}
    assert shown == set(catalog.find(host).verified) - {"mcp", "permissions", "hooks"}
    assert "When a review is due" in outcome.heard
    assert ("4711" in outcome.heard) == (host in COMMAND)
    repo.run("sync", "--check")  # some hosts rewrite their config as they start


@pytest.mark.parametrize("host", HOSTS)
def test_from_a_subfolder(repo, drive, host):
    set_up(repo, PROJECT | hand_written(host))
    heard = marks(drive(host, cwd="api", args=("--model=unlisted",) * (host == "codex")).heard)
    assert heard == counted(FROM_A_SUBFOLDER[host])
    about = (f for f in findings(repo, cwd="api") if (f["host"], f["check"]) == (host, "subfolder"))
    warned = {feature for finding in about for feature in finding["features"]}
    features = {"root": "instructions", "rule": "rules", "skill": "skills", "agent": "agents"}
    for mark in features.keys() & counted(FROM_THE_ROOT[host]).keys():
        assert (features[mark] in warned) == (mark not in heard), mark


@pytest.mark.parametrize("cwd", [".", "api"])
@pytest.mark.parametrize("host", ["claude", "copilot", "gemini"])  # those that read the two files
def test_instructions_with_no_hand_written_files(repo, drive, host, cwd):
    set_up(repo, PROJECT)
    heard = marks(drive(host, read("api/server.ts"), cwd=cwd).heard)
    assert (heard["root"], heard["nested"]) == (1, 1)


def servers(log, port, token="${TRACKER_TOKEN}"):
    tracker = {"command": sys.executable, "args": [mock_mcp_server.__file__, str(log)]}
    wiki = {"type": "http", "url": f"http://127.0.0.1:{port}/mcp"}
    tracker["env"] = {"TRACKER_TOKEN": token} if token else {}
    wiki["headers"] = {"Authorization": "Bearer ${WIKI_TOKEN}"}
    return {".mcp.json": json.dumps({"mcpServers": {"tracker": tracker, "wiki": wiki}})}


def echo(host, server):
    if host == "grok":  # it reaches every server through one tool
        return call("use_tool", {"tool_name": f"{server}__echo", "tool_input": {"text": server}})
    if host == "vibe":
        return through_code(server, "echo", {"text": server})
    return mcp(server, "echo", {"text": server})


def through_code(server, tool, given):
    code = f"async function main() {{ return await tools.mcp_{server}.{tool}({json.dumps(given)}); }}"
    return call("run_typescript", {"code": code})


# Droid sometimes fixes a turn's list of tools before a remote server has listed its own.
# Waiting before the call does not help.
DROID_MISSES_A_REMOTE_SERVER = pytest.mark.flaky(reruns=5, only_rerun="Not found: wiki___echo")


@pytest.mark.parametrize(
    "host",
    [
        pytest.param(host, marks=DROID_MISSES_A_REMOTE_SERVER) if host == "droid" else host
        for host in verified("mcp")
    ],
)
def test_servers_get_their_tokens(repo, drive, host):
    port, log = free_port(), repo.home / "starts.jsonl"
    is_passed = host != "vibe"  # it passes a local server no variable, and starts it again for a call
    set_up(repo, PROJECT | servers(log, port, "${TRACKER_TOKEN}" * is_passed))
    steps = [echo(host, server) for server in ("tracker", "wiki")]
    outcome = drive(host, *steps, env=TOKENS, port=port)
    starts = [json.loads(line) for line in log.read_text().splitlines()]
    assert [start["env"].get("TRACKER_TOKEN") for start in starts] == (
        ["tracker-value"] if is_passed else [None] * 2
    )
    assert "echo: tracker" in outcome.results[0]
    sent = {request.headers.get("authorization") for request in outcome.requests if request.path == "/mcp"}
    if host in ("goose", "kilo", "swival"):  # they have no way to pass a variable in a header
        assert not sent
        assert [note["names"] for note in notes(repo, host, "mcp")] == [["wiki"]]
    else:
        assert sent - {None} == {"Bearer wiki-value"}  # Droid first asks without it, to find out about OAuth
        assert "echo: wiki" in outcome.results[1], outcome.results[1]


@pytest.mark.parametrize("cwd", [".", "api"])
def test_vibe_gets_the_servers_that_need_no_variable_but_a_bearer_token(repo, drive, cwd):
    port, log = free_port(), repo.home / "my starts.jsonl"
    set_up(repo, PROJECT | servers(log, port))
    repo.run("mcp", "add", "plain", "--", sys.executable, mock_mcp_server.__file__, str(log))
    outcome = drive("vibe", echo("vibe", "plain"), echo("vibe", "wiki"), env=TOKENS, port=port, cwd=cwd)
    assert ["echo: plain" in outcome.results[0], "echo: wiki" in outcome.results[1]] == [True, True]
    sent = {request.headers.get("authorization") for request in outcome.requests if request.path == "/mcp"}
    assert sent == {"Bearer wiki-value"}
    assert [note["names"] for note in notes(repo, "vibe", "mcp")] == [["tracker"]]


def test_vibe_gets_the_documents_server_beside_ones_own_and_keeps_to_a_denial(repo, drive):
    repo.write(".everyagent/config.toml", '[permissions]\ndeny = ["mcp__everyagent__search_documents"]\n')
    repo.run("init", "--host=vibe")
    repo.run("init", "--global", "--host=vibe")
    repo.run(
        "mcp",
        "add",
        "--global",
        "own",
        "--",
        sys.executable,
        mock_mcp_server.__file__,
        str(repo.home / "log"),
    )
    note = {"type": "note", "title": "Pool size", "body": "Ten."}
    outcome = drive(
        "vibe",
        through_code("everyagent", "create_document", note),
        through_code("everyagent", "search_documents", {"query": "pool"}),
        echo("vibe", "own"),
    )
    assert "Ten." in repo.run("docs", "show", "pool-size").stdout
    assert "Pool size" not in outcome.results[1]
    assert "tool_skipped" in outcome.results[1]
    assert "echo: own" in outcome.results[2]


def test_goose_gets_ones_own_servers_beside_the_projects(repo, drive):
    repo.run("init", "--docs", "--host=goose")
    repo.run("init", "--global", "--host=goose")
    repo.run(
        "mcp",
        "add",
        "--global",
        "own",
        "--",
        sys.executable,
        mock_mcp_server.__file__,
        str(repo.home / "log"),
    )
    outcome = drive("goose", call("everyagent-own_own__echo", {"text": "own"}))
    assert outcome.results == ["echo: own"]
    assert "everyagent_everyagent__search_documents" in outcome.turns[0].tools


def notes(repo, host, feature):
    return [n for n in repo.report("sync")["notes"] if (n["host"], n["feature"]) == (host, feature)]


@pytest.mark.parametrize("host", able_to("delegate"))
def test_a_read_only_subagent_stays_read_only(repo, drive, host):
    port = free_port()
    set_up(repo, PROJECT | servers(repo.home / "starts.jsonl", port))
    tries = [
        read("web/page.tsx"),
        write("written", "x\n"),
        shell(f"touch '{repo.root}/touched'"),
        mcp("tracker", "echo", {"text": "called"}),
    ]
    outcome = drive(
        host, delegate("critic", "Look at it."), *tries, say("It is fine."), env=TOKENS, port=port
    )
    critic = outcome.turns[1 + len(tries)]
    assert marks(critic.text)["brief"] == 1
    assert "export {};" in critic.results[0]
    assert not repo.exists("written")
    assert not repo.exists("touched")
    assert "echo: called" not in critic.text
