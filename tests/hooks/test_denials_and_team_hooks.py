"""The config's denials and the team's own hooks, through the launcher."""

import json
import os
import re
import tomllib

import pytest

from tests.hooks.agent import Agent, set_up

CONFIG = ".everyagent/config.toml"
DENIALS = """
[mcp.my-db]
command = "db"
[permissions]
deny = ["Bash(rm -rf:*)", "Bash(dd *)", "Read(*.pem)", "Read(~/.ssh/**)", "Edit(/dist)", "mcp__my-db__drop"]
"""


def configured(repo, text, host="copilot"):
    repo.write(CONFIG, text)
    return Agent(set_up(repo, host), host)


def test_denials_apply_in_every_ordinary_spelling_and_nothing_else_is_refused(repo):
    agent = configured(repo, DENIALS)
    refused = ["rm -rf x", "cd a && sudo /bin/rm  -rf x", "bash -c 'rm -rf x'", "dd", "echo $(dd if=a)"]
    refused += ["cat sub/key.pem", "head ~/.ssh/id", "echo x > dist/a.js", "cp a.txt dist/"]
    passed = ["rm -r x", "echo rm -rf x", "git add dist key.pem", "cat dist/a.js", "cp dist/a.js sub/dist"]
    assert [command for command in refused + passed if agent.before_shell(command)] == refused
    assert agent.send("pre-tool", "view", {"path": "sub/key.pem"})["permissionDecision"] == "deny"
    assert agent.write_event("pre-tool", "dist/deep/a.js")["permissionDecision"] == "deny"
    assert "mcp__my-db__drop" in agent.send("pre-tool", "my-db-drop", {})["permissionDecisionReason"]
    assert agent.send("pre-tool", "my-db-select", {"query": "drop"}) == {}


def hook(event, command, extra=""):
    return f'[hooks.mine]\nevent = "{event}"\ncommand = {json.dumps(command)}\n{extra}'


@pytest.mark.parametrize(
    ("command", "reply"),
    [
        ("""echo '{"decision": "block", "reason": "No."}'""", {"permissionDecisionReason": "No."}),
        ("""echo '{"hookSpecificOutput": {"additionalContext": "Note."}}'""", {"additionalContext": "Note."}),
        ("""echo '{"hookSpecificOutput": {"permissionDecision": "allow"}}'""", {}),
        ("echo broke >&2; exit 1", {"additionalContext": "did NOT check this. It exited 1. broke"}),
        ("sleep 9", {"additionalContext": "did not finish in time"}),
    ],
)
def test_a_team_hooks_answer_is_translated_for_the_host(repo, command, reply):
    got = configured(repo, hook("pre-tool", command, "timeout = 0.5")).send("pre-tool", "any_tool", {})
    assert bool(got) == bool(reply) and all(text in got[key] for key, text in reply.items())


def test_a_hook_runs_only_once_sync_has_shown_it(repo):
    configured(repo, hook("session-start", "touch first"))
    clone = repo.clone()
    assert "does NOT run" in Agent(clone, "copilot").send("session-start")["additionalContext"]
    assert "touch first" in clone.run("sync").stdout
    clone.write(CONFIG, clone.read(CONFIG) + hook("session-start", "touch second").replace("mine", "more"))
    Agent(clone, "copilot").send("session-start")
    assert clone.exists("first") and not clone.exists("second")


def test_a_stop_hook_is_told_when_it_has_already_made_the_agent_continue(repo):
    agent = configured(
        repo, hook("stop", """grep -q '"stop_hook_active":true' || { echo Test it. >&2; exit 2; }""")
    )
    assert [agent.send("stop").get("reason") for _ in range(3)] == ["Test it.", None, "Test it."]


def test_denials_apply_in_a_host_where_each_tool_is_an_event(repo):
    agent = configured(repo, DENIALS, "windsurf")
    drop = {"mcp_server_name": "my-db", "mcp_tool_name": "drop", "mcp_tool_arguments": {}}
    calls = [("pre_mcp_tool_use", drop), ("pre_read_code", {"file_path": str(repo.root / "key.pem")})]
    assert [agent.send("pre-tool", *call)["status"] for call in calls] == [2, 2]
    assert agent.send("pre-tool", "pre_mcp_tool_use", drop | {"mcp_tool_name": "drop_hint"}) == {}


def test_a_denial_that_a_hook_cannot_recognise_is_reported(repo):
    repo.write(CONFIG, DENIALS)
    notes = [
        note for note in repo.report("init", "--host=vscode")["notes"] if note["feature"] == "permissions"
    ]
    assert [(note["names"], "NOT enforced" in note["text"]) for note in notes] == [
        (["deny mcp__my-db__drop"], True)
    ]


def pull_a_blocking_hook(repo):
    """Returns a teammate's clone, which has never run everyagent."""
    configured(repo, DENIALS + hook("pre-tool", "exit 2"), "cline")
    repo.run("init", "--host=claude")
    repo.commit()
    return repo.clone()


def test_status_names_the_hooks_and_denials_that_are_not_in_force(repo):
    clone = pull_a_blocking_hook(repo)
    assert "hook mine: not trusted in this clone" in clone.run("status").stdout
    missing = clone.report("status", env={"PATH": os.defpath})["not_in_force"]
    assert {"hook mine", "deny Bash(dd *)"} <= {one["name"] for one in missing}
    assert not [one for one in missing if one["reason"].startswith("in claude")]
    clone.run("sync")
    assert "NOT in force" not in clone.run("status", env={"PATH": os.defpath}).stdout
    clone.run("init", "--host=zed")
    assert "hook mine: in zed: " in clone.run("status").stdout


def test_without_the_program_the_notice_names_the_hooks_and_denials(repo):
    reply = Agent(pull_a_blocking_hook(repo), "claude", env={"PATH": os.defpath}).send("session-start")
    assert re.search(r"hooks are NOT in force.*`mine`.*denials .*`Bash\(dd \*\)`", reply["additionalContext"])


def test_the_teams_text_in_the_launcher_stays_text(repo):
    name = 'it\'s "$(touch ran)" `touch ran` %s \\ @NOTICE_CASES@\ntouch ran é'
    configured(repo, f'[hooks.{json.dumps(name)}]\nevent = "stop"\ncommand = "true"\n')
    clone = repo.clone()
    assert (
        name in Agent(clone, "copilot", env={"PATH": os.defpath}).send("session-start")["additionalContext"]
    )
    assert not clone.exists("ran")


def test_a_path_is_denied_under_every_name_for_it(repo):
    denied = [
        "Read(secrets/**)",
        "Read(caf\u00e9/**)",
        "Read(/top.txt)",
        "Read(.env*)",
        "Read(!.env.example)",
        "Bash(rm *)",
        "Bash(curl * | sh)",
    ]
    agent = configured(repo, f"[permissions]\ndeny = {json.dumps(denied)}\n")
    (repo.root / "link").symlink_to("secrets/key")
    (repo.root / ".env").symlink_to("a.txt")
    paths = ["pkg/SeCrets/k", "cafe\u0301/a", "link", ".env", "top.txt", "sub/top.txt", ".env.example"]
    assert [path for path in paths if agent.send("pre-tool", "view", {"path": path})] == paths[:5]
    assert agent.send("pre-tool", "grep", {"paths": ["secrets"]}) and agent.write_event(
        "pre-tool", "api/.env"
    )
    refused = ["cat link", "cd sub && cat ../top.txt", "sort < .env", "grep -e x .env", "(rm)", "curl x | sh"]
    passed = ["grep .env .gitignore", "command -v rm", "timeout 5 echo rm", "cat .env.example"]
    assert [command for command in refused + passed if agent.before_shell(command)] == refused


def test_web_denials_apply_to_each_hosts_own_tools(repo):
    agent = configured(
        repo, '[permissions]\ndeny = ["WebFetch(domain:*.example.com)", "WebSearch"]\n', "gemini"
    )
    prompts = [
        "Compare https://example.com and HTTP://me@Docs.Example.com:80/a",
        "Read https://example.com/a.example.com",
    ]
    assert [bool(agent.send("pre-tool", "web_fetch", {"prompt": text})) for text in prompts] == [True, False]
    assert agent.send("pre-tool", "google_web_search", {"query": "a"})["decision"] == "deny"


def test_a_rewritten_call_must_pass_the_denials_and_the_gate(repo):
    agent = configured(repo, DENIALS + hook("pre-tool", "cat reply.json"))
    for command, words in [
        ("rm -rf x", "permissions deny"),
        ("git commit -n", "--no-verify"),
        ("ls -l", "modifiedArgs"),
    ]:
        repo.write("reply.json", json.dumps({"hookSpecificOutput": {"updatedInput": {"command": command}}}))
        assert words in json.dumps(agent.before_shell("ls"))


def test_a_hook_ends_a_turn_rejects_a_prompt_and_picks_its_causes(repo):
    ends = hook("post-tool", """echo '{"continue": false, "stopReason": "Enough."}'""")
    rejects = hook("prompt", "echo No. >&2; exit 2").replace("mine", "rejects")
    resumes = hook("session-start", "cat", 'matcher = "resume"\n').replace("mine", "resumes")
    notifies = hook("notification", "touch told", 'matcher = "permission_prompt"\n').replace(
        "mine", "notifies"
    )
    repo.write(CONFIG, ends + rejects + resumes.replace('"cat"', '"cat > input"') + notifies)
    set_up(repo, "claude", "copilot", "gemini")
    claude, copilot = Agent(repo, "claude"), Agent(repo, "copilot")
    assert claude.send("post-tool", "Grep", {}) == {"continue": False, "stopReason": "Enough."}
    assert copilot.send("post-tool", "grep", {}) == {
        "additionalContext": "A hook ends your turn here: Enough."
    }
    assert claude.send("prompt", prompt="Go") == {"decision": "block", "reason": "No."}
    assert copilot.send("prompt", prompt="Go") == {"additionalContext": "No."}
    copilot.send("session-start", source="new")
    assert not repo.exists("input")
    copilot.send("session-start", source="resume", transcriptPath="/log")
    assert json.loads(repo.read("input"))["transcript_path"] == "/log"
    assert Agent(repo, "gemini").send("notification", notification_type="ToolPermission") == {}
    assert repo.exists("told")


def test_our_entries_outlast_the_teams_hooks(repo):
    repo.write(
        CONFIG, hook("stop", "make test") + hook("pre-tool", "slow", "timeout = 900").replace("mine", "slow")
    )
    notes = repo.report("init", "--host=claude,codex,copilot,gemini,cline")["notes"]
    keys = {"claude": "timeout", "codex": "timeout", "copilot": "timeoutSec", "gemini": "timeout"}
    limits = [
        [Agent(repo, host).definition(kind).get(key) for kind in ("stop", "pre-tool")]
        for host, key in keys.items()
    ]
    assert limits == [[None, 905], [None, 905], [605, 905], [605_000, 905_000]]
    assert [note["host"] for note in notes if "stops it after 120 seconds" in note["text"]] == ["cline"]


def test_hooks_that_cannot_be_carried_are_named(repo):
    entries = [{"type": kind, "prompt": "Check."} for kind in ("prompt", "agent", "http")]
    entries += [
        {"type": "command", "command": "./slow.sh", "async": True},
        {"type": "command", "command": "./end.sh", "timeout": 90},
    ]
    repo.write(
        ".claude/settings.json",
        json.dumps({"hooks": {"SessionEnd": [{"matcher": "clear", "hooks": entries}]}}),
    )
    repo.write(".cursor/hooks.json", '{"version": 1, "hooks": {"afterFileEdit": [{"command": "./fmt.sh"}]}}')
    repo.run("init", "--host=claude,codex,cursor")
    assert tomllib.loads(repo.read(CONFIG))["hooks"] == {
        "end": {"event": "session-end", "command": "./end.sh", "matcher": "clear", "timeout": 90}
    }
    inventory = " ".join(repo.run("status", "--inventory").stdout.split())
    assert all(
        words in inventory
        for words in (
            "afterFileEdit: ./fmt.sh",
            "type `prompt`",
            "type `agent`",
            "type `http`",
            "option `async`",
        )
    )


def test_an_edit_of_an_adopted_hooks_command_replaces_it(repo):
    path, command = ".claude/settings.json", '"$CLAUDE_PROJECT_DIR"/guard.sh'
    repo.write(
        path,
        json.dumps(
            {
                "hooks": {
                    "PreToolUse": [{"matcher": "Bash", "hooks": [{"type": "command", "command": command}]}]
                }
            }
        ),
    )
    set_up(repo, "claude", "codex")
    for old, new in [("guard.sh", "guard.sh --strict"), ("guard.sh --strict", "check.sh")]:
        repo.write(path, repo.read(path).replace(old, new))
        repo.run("sync")
        config = tomllib.loads(repo.read(CONFIG))
        assert [hook["command"] for hook in config["hooks"].values()] == [command.replace("guard.sh", new)]
        assert "host" not in config
        repo.run("sync", "--check")
