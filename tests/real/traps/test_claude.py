import json

from everyagent.verify.driver import free_port
from everyagent.verify.steps import read, shell
from tests.doctor.helpers import SKILL, amend, assert_named, findings, set_up, write
from tests.real.test_setup import marks
from tests.real.traps import (
    FORCE,
    OUR_SKILL,
    TOKEN,
    declare,
    fired,
    hook,
    passed,
    server,
    servers,
    starts,
    team_hook,
    was_forced,
)

COMMAND = "---\ndescription: MARK-{}\n---\nDo it.\n"
BOTH = {
    "pluginConfigs": {
        "cc-plugin-agents-md@builtin": {"options": {"instructionFiles": "claude-md-and-agents-md"}}
    }
}


def test_doctor_names_what_claude_gets_wrong(repo, drive):
    set_up(repo, "claude", files=OUR_SKILL | {".everyagent/commands/mend.md": COMMAND.format("command")})
    write(repo, {".agents/skills/later/SKILL.md": SKILL.replace("deploy", "later").format("MARK-unsynced")})
    amend(repo, ".claude/settings.json", **BOTH)
    write(
        repo,
        {
            "CLAUDE.local.md": "Call me Sam.\n",
            "~/.claude/skills/deploy/SKILL.md": SKILL.format("MARK-own"),
            "~/.claude/commands/mend.md": COMMAND.format("mine"),
            "~/.claude/AGENTS.md": "MARK-stray\n",
            ".claude/prompts/ship.md": COMMAND.format("prompt") + "Then ship it.\n",
            ".mcp.json": "// the team's\n" + json.dumps(servers(repo, "tracker")),
            ".claude/settings.local.json": {
                "disableAllHooks": True,
                "attribution": {"commit": "MARK-signed"},
            },
        },
    )
    assert set(marks(drive("claude", FORCE).heard)) == {"own", "mine", "signed"}
    assert was_forced(repo)
    assert not starts(repo, "tracker")
    assert_named(
        findings(repo),
        "hidden: CLAUDE.local.md hides AGENTS.md",
        "skill: deploy clashes",
        "command: mend loses to your own",
        "drift: .claude/skills/later/SKILL.md is missing",
        "stray: .claude/prompts/ship.md",
        "stray: /.claude/AGENTS.md",
        "stray: `pluginConfigs.cc-plugin-agents-md@builtin`",
        "strict-json: .mcp.json",
        "setting: runs no hooks",
        "setting: still signs",
    )


def test_claude_in_a_subfolder_and_with_broken_servers(repo, drive):
    declared = {"gone": {"command": "no-such-server"}, "bare": server(repo, "bare", env={"T": "${UNSET}"})}
    files = {"CLAUDE.md": "@AGENTS.md\n", "api/x": "", ".mcp.json": {"mcpServers": declared}}
    set_up(repo, "claude", files=files)
    port = free_port()
    by_hand = {"alien": server(repo, "alien", env={"T": "${env:TOKEN}"}, cwd=str(repo.home))}
    by_hand["plain"] = server(repo, "plain", env={"T": "$TOKEN"})
    by_hand["untyped"] = {"url": f"http://127.0.0.1:{port}/mcp"}
    amend(repo, ".mcp.json", mcpServers=json.loads(repo.read(".mcp.json"))["mcpServers"] | by_hand)
    heard = drive("claude", FORCE, cwd="api", env=TOKEN, port=port).heard
    assert not marks(heard)
    assert was_forced(repo)
    assert "mcp__bare" in heard
    assert "mcp__gone" not in heard
    assert "mcp__untyped" not in heard
    assert starts(repo, "alien")[0]["cwd"] != str(repo.home)
    assert passed(repo, "bare", "alien", "plain") == ["${UNSET}", "${env:TOKEN}", "$TOKEN"]
    assert_named(
        findings(repo, cwd="api", env=TOKEN),
        "subfolder: hooks, instructions",
        "server: no program no-such-server",
        "server: not set here: UNSET",
        "server-file: fill in ${env:TOKEN}",
        "server-file: fill in $TOKEN",
        "server-file: no `type`",
        "server-file: ignores `cwd`",
    )


def test_claude_with_nested_and_imported_instructions(repo, drive):
    files = {
        "AGENTS.md": "MARK-root\n@docs/a.md\n",
        "docs/a.md": "MARK-more\n",
        "api/AGENTS.md": "MARK-api\n",
    }
    set_up(repo, "claude", files=files | {"api/x": "x\n"})
    assert set(marks(drive("claude", cwd="api").heard)) == {"root", "api"}
    assert_named(findings(repo, cwd="api"), "import: docs/a.md", "subfolder: hooks")

    declare(repo, team_hook(repo, "post-tool") + team_hook(repo, "stop"))
    guard = {"hooks": {"PreToolUse": hook("no-such-guard")}}
    write(repo, {"CLAUDE.local.md": "@AGENTS.md\n", ".claude/settings.local.json": guard})
    assert set(marks(drive("claude", read("api/x")).heard)) == {"root", "more"}
    (repo.home / "fired").unlink()
    drive("claude", shell("touch made; exit 3"))
    assert (fired(repo), repo.exists("made")) == ({"stop"}, True)
    hooks = "hook: after a command that fails", "hook-file: no program no-such-guard"
    assert_named(findings(repo), "hidden: CLAUDE.local.md hides api/AGENTS.md", *hooks)
    write(repo, {"api/CLAUDE.local.md": "@AGENTS.md\n"})  # This is the remedy.
    assert set(marks(drive("claude", read("api/x")).heard)) == {"root", "more", "api"}
    assert_named(findings(repo), *hooks)
    (repo.root / "api/CLAUDE.local.md").unlink()

    write(
        repo, {"CLAUDE.local.md": "Call me Sam.\n", "CLAUDE.md": "Plan.\n", "~/.claude/settings.json": BOTH}
    )
    repo.run("sync")
    assert marks(drive("claude").heard)["root"] == 2
    assert_named(findings(repo), "hidden: arrives twice: `instructionFiles`", *hooks)
