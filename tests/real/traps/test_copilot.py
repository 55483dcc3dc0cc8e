import json

from everyagent.verify.steps import shell
from tests.doctor.helpers import SKILL, assert_named, findings, set_up, write
from tests.real.test_setup import marks
from tests.real.traps import (
    OUR_SKILL,
    TOKEN,
    hook,
    passed,
    server,
    servers,
    starts,
)


def test_doctor_names_what_copilot_gets_wrong(repo, drive):
    commands = {".claude/commands/flat.md": "MARK-flat\n", ".claude/commands/ns/deep.md": "MARK-deep\n"}
    set_up(repo, "copilot", files={"CLAUDE.md": "@AGENTS.md\n"} | commands | OUR_SKILL)
    count = f"echo x >> {repo.home}/count"
    theirs = {"SessionStart": hook(count) + hook("touch", args=[f"{repo.home}/touched"])}
    own = {"sessionStart": [{"type": "command", "bash": count}]}
    own["preToolUse"] = [{"type": "command", "bash": "no-such-guard"}]
    own["preToolUse"].insert(0, {"type": "command", "matcher": "Bash", "bash": f"touch {repo.home}/touched"})
    write(
        repo,
        {
            ".mcp.json": servers(repo, "tracker", env={"T": "${env:TOKEN}"}),
            ".github/prompts/mend.prompt.md": "---\ndescription: MARK-prompt\n---\nMend it.\n",
            ".vscode/mcp.json": {"servers": {"chat": server(repo, "chat", type="stdio")}},
            ".copilot/mcp-config.json": servers(repo, "wiki"),
            ".github/skills/deploy/SKILL.md": SKILL.format("MARK-rival"),
            ".github/copilot/settings.json": {"includeCoAuthoredBy": False},
            "~/.copilot/AGENTS.md": "MARK-stray\n",
            ".github/mcp.json": servers(repo, "wiki"),
            ".claude/settings.json": {"hooks": theirs},
            ".github/hooks/team.json": {"version": 1, "hooks": own},
        },
    )
    drive("copilot", trust=False)
    assert not starts(repo, "tracker")
    assert not (repo.home / "count").exists()
    assert "not trusted" in json.dumps(findings(repo))
    write(repo, {"~/.copilot/config.json": {"trustedFolders": [str(repo.root.parent)]}})
    heard = drive("copilot", shell("touch made"), trust=False, env=TOKEN).heard
    assert marks(heard) == {"root": 2, "flat": 1, "deep": 1, "rival": 1}
    assert "Co-authored-by: Copilot" in heard
    assert (passed(repo, "tracker"), starts(repo, "wiki")) == (["${env:TOKEN}"], [])
    assert (repo.home / "count").read_text() == "x\nx\n"
    assert not (repo.home / "touched").exists()
    assert not starts(repo, "chat")
    assert not repo.exists("made")
    assert_named(
        findings(repo),
        "plan: arrives twice, because the host reads both AGENTS.md and CLAUDE.md",
        "setting: still signs",
        "server-file: .mcp.json hides .github/mcp.json",
        "server-file: fill in ${env:TOKEN}",
        "skill: clashes with another of that name in .github/skills",
        "unshared: .github/prompts/mend.prompt.md",
        "unshared: chat",
        "unshared: deploy: conflict",
        "stray: .copilot/mcp-config.json",
        "stray: /.copilot/AGENTS.md",
        "stray: `includeCoAuthoredBy`",
        "hook-file: runs twice",
        "hook-file: without its `args`",
        "hook-file: never runs",
        "hook-file: no program no-such-guard",
    )
