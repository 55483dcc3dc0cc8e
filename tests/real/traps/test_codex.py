import json

import tomlkit

from everyagent.verify.steps import read
from tests.doctor.helpers import SKILL, accepted_codex_hooks, amend, assert_named, findings, set_up, write
from tests.real.test_plugins import plugin
from tests.real.test_setup import marks
from tests.real.traps import (
    AGENT,
    FORCE,
    OUR_SKILL,
    RULE,
    TOKEN,
    apart_from_trust,
    hook,
    passed,
    server,
    servers,
    starts,
    was_forced,
)


def test_codex_hides_and_repeats(repo, drive):
    set_up(repo, "codex", files=RULE | OUR_SKILL)
    counter = hook(f"echo x >> {repo.home}/count")
    write(
        repo,
        {
            "AGENTS.override.md": "Be brief.\n",
            ".claude/settings.json": {"hooks": {"Stop": hook(f"touch {repo.home}/touched")}},
            "~/.codex/config.toml": 'developer_instructions = "MARK-own"\n',
            "~/.agents/skills/deploy/SKILL.md": SKILL.format("MARK-skill"),
            "~/.codex/hooks.json": {
                "hooks": {"Stop": counter + hook("touch", args=[f"{repo.home}/touched"])}
            },
            ".codex/config.toml": repo.read(".codex/config.toml")
            + tomlkit.dumps({"hooks": {"Stop": counter}}),
        },
    )
    assert marks(drive("codex").heard) == {"rule": 1, "own": 1, "skill": 2}  # Our hook brings "own".
    assert (repo.home / "count").read_text() == "x\nx\n"
    assert not (repo.home / "touched").exists()
    assert_named(
        apart_from_trust(repo),
        "hidden: AGENTS.override.md hides",
        "skill: listed twice",
        "unshared: stop: only some hosts",
        "hook-file: runs twice",
        "hook-file: without its `args`",
    )


def test_without_our_hooks_the_projects_rules_replace_the_users_own_instructions(repo, drive):
    set_up(repo, "codex", files=RULE | {".everyagent/config.toml": '[host.codex]\nwithout = ["hooks"]\n'})
    write(repo, {"~/.codex/config.toml": 'developer_instructions = "MARK-own"\n'})
    assert marks(drive("codex").heard) == {"root": 1, "rule": 1}
    assert_named(apart_from_trust(repo), "shadow: `developer_instructions`")
    write(repo, {"~/.codex/config.toml": "", "~/.codex/AGENTS.md": "MARK-own\n"})
    assert marks(drive("codex").heard) == {"root": 1, "rule": 1, "own": 1}
    assert not apart_from_trust(repo)


def test_codex_trusts_the_project_and_then_each_hook(repo, drive):
    set_up(repo, "codex", files=RULE)
    repo.commit()

    def shown():
        outcome = drive("codex", FORCE, trust=False)
        return "rule" in marks(outcome.heard), "would get around" in outcome.heard

    config = {}
    write(repo, {"~/.codex/config.toml": ""})
    assert_named(findings(repo), "trust: project is not trusted", "trust: PreToolUse")
    assert "rule" not in marks(drive("codex", trust=False, approve=False).heard)
    config["projects"] = {str(repo.root): {"trust_level": "trusted"}}
    write(repo, {"~/.codex/config.toml": tomlkit.dumps(config)})
    assert shown() == (True, False)
    assert_named(findings(repo), "trust: PreToolUse")
    write(repo, {"~/.codex/config.toml": tomlkit.dumps(config) + accepted_codex_hooks(repo)})
    assert shown() == (True, True)
    assert not findings(repo)
    hooks = json.loads(repo.read(".codex/hooks.json"))["hooks"]
    amend(repo, ".codex/hooks.json", hooks=hooks | {"PreToolUse": hook("true") + hooks["PreToolUse"]})
    assert shown() == (True, False)
    assert_named(findings(repo), "trust: stand: PreToolUse.")


def test_codex_wants_trust_for_hooks_of_yours_and_for_our_plugins(repo, drive):
    theirs = {"Stop": hook(f"touch {repo.home}/stöpped", statusMessage="Wait")}
    repo.run("init", "--host=codex", "--without=hooks,docs")
    config = f'[projects."{repo.root}"]\ntrust_level = "trusted"\n'
    write(repo, {".codex/hooks.json": {"hooks": theirs}, "~/.codex/config.toml": config})
    drive("codex", trust=False)
    assert not (repo.home / "stöpped").exists()
    assert_named(findings(repo), "trust: stand: Stop.")
    write(repo, {"~/.codex/config.toml": config + accepted_codex_hooks(repo)})
    drive("codex", trust=False)
    assert (repo.home / "stöpped").exists()
    assert not findings(repo)
    repo.write(".everyagent/config.toml", 'hosts = ["aider"]\nwithout = ["docs"]\n')
    repo.run("sync")
    plugin(repo, "codex", "install")
    drive("codex", FORCE, trust=False)
    assert was_forced(repo)
    assert_named(findings(repo), "trust: our plugin's hooks", "unshared: stop: only some hosts")


def test_codex_goes_without_what_is_elsewhere_or_switched_off(repo, drive):
    files = {
        "AGENTS.md": "MARK-root\n@docs/a.md\n",
        "docs/a.md": "MARK-more\n",
        "api/AGENTS.md": "MARK-api\n",
    }
    set_up(repo, "codex", files=files | OUR_SKILL | {"api/x": "x\n"})
    config = {"features": {"hooks": False, "omit_skill_descriptions": True}}
    config["mcp_servers"] = {"wiki": server(repo, "wiki", env={"T": "${TOKEN}"})}
    write(
        repo,
        {
            ".codex/config.toml": tomlkit.dumps(config),
            ".codex/AGENTS.md": "MARK-stray\n",
            ".codex/prompts/mend.md": "MARK-prompt\n",
            ".claude/skills/mine/SKILL.md": SKILL.replace("deploy", "mine").format("MARK-mine"),
            ".mcp.json": servers(repo, "tracker"),
            ".claude/agents/aide.md": AGENT.format("aide", "", "Help."),
        },
    )
    repo.run("sync")
    heard = drive(
        "codex", read("api/x"), FORCE, prompt="/prompts:mend", args=("--model=unlisted",), env=TOKEN
    ).heard
    assert (set(marks(heard)), "deploy/SKILL.md" in heard, "mine/SKILL.md" in heard) == (
        {"root", "more"},
        True,
        False,
    )
    assert was_forced(repo)
    assert (passed(repo, "wiki"), starts(repo, "tracker")) == (["${TOKEN}"], [])
    assert_named(
        apart_from_trust(repo, env=TOKEN),
        "setting: runs no hooks",
        "setting: when to use a skill",
        "plan: api/AGENTS.md: read only when the host is started in that folder",
        "stray: .codex/AGENTS.md",
        "stray: .codex/prompts/mend.md",
        "server-file: fill in ${TOKEN}",
        "unshared: .claude/skills/mine",
        "unshared: .claude/agents/aide.md",
        "unshared: tracker",
    )
