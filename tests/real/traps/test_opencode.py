import sys

from tests.doctor.helpers import INSTRUCTIONS, SKILL, assert_named, findings, set_up, write
from tests.real.test_setup import marks
from tests.real.traps import (
    AGENT,
    FORCE,
    OUR_SKILL,
    TOKEN,
    passed,
    plugin_that_touches,
    server,
    servers,
    starts,
    was_forced,
)

LEGACY = {".kilocoderules": "MARK-legacy\n"}
IMPORT = {"AGENTS.md": INSTRUCTIONS + "@docs/a.md\n", "docs/a.md": "MARK-more\n"}


def local(repo, name, **more):
    return {"type": "local", "command": [sys.executable, *server(repo, name)["args"]], **more}


def test_opencode_skips_plugins_without_a_word(repo, drive):
    set_up(repo, "opencode", files=IMPORT | OUR_SKILL)
    config = {"plugin": ["./.opencode/plugins/listed.mjs", "./gone.js"]}
    config["mcp"] = {"wiki": local(repo, "wiki", environment={"T": "${TOKEN}"})}
    write(
        repo,
        {
            "opencode.json": config,
            "~/.agents/skills/deploy/SKILL.md": SKILL.format("MARK-own"),
            ".opencode/AGENTS.md": "MARK-stray\n",
            ".opencode/plugins/listed.mjs": plugin_that_touches(repo, "listed"),
            ".opencode/plugins/team.mjs": plugin_that_touches(repo, "team"),
            ".opencode/plugins/everyagent.js": repo.read(".opencode/plugins/everyagent.js") + "}",
        },
    )
    outcome = drive("opencode", FORCE, env=TOKEN)
    assert marks(outcome.heard) in ({"root": 1, "more": 1, "skill": 1}, {"root": 1, "more": 1, "own": 1})
    assert [(repo.home / name).exists() for name in ("listed", "team")] == [True, False]
    assert "gone.js" not in outcome.output
    assert was_forced(repo)
    assert passed(repo, "wiki") == ["${TOKEN}"]
    assert_named(
        findings(repo, env=TOKEN),
        "drift: everyagent.js is edited by hand",
        "server-file: fill in ${TOKEN}",
        "stray: team.mjs",
        "skill: clashes",
        "stray: skips ./gone.js",
        "stray: .opencode/AGENTS.md",
    )


def test_opencode_does_not_start(repo, drive):
    set_up(repo, "opencode")
    agent = AGENT.format("critic", "mode: subagent\ntools: Read, Bash\n", "Review.")
    write(repo, {".opencode/agents/critic.md": agent})
    assert not drive("opencode", expect=1).turns
    assert_named(findings(repo), "subagent: does not start")


def test_doctor_names_what_kilo_gets_wrong(repo, drive):
    nameless = {".agents/skills/ship/SKILL.md": "---\ndescription: MARK-nameless\n---\nShip.\n"}
    set_up(repo, "kilo", files=IMPORT | OUR_SKILL | LEGACY | nameless)
    write(
        repo,
        {
            "opencode.json": {
                "mcp": {"a": local(repo, "a", environment={"T": "{env:TOKEN}"}), "b": local(repo, "b")}
            },
            ".kilo/rules/all.md": IMPORT["AGENTS.md"],
            ".kilo/AGENTS.md": "MARK-stray\n",
            ".kilo/mcp.json": servers(repo, "wiki", env={"T": "${TOKEN}"}),
            ".kilo/plugins/team.mjs": plugin_that_touches(repo, "team"),
            "~/.kilo/skills/deploy/SKILL.md": SKILL.format("MARK-own"),
            ".kilo/rules/tone.md": "MARK-new\n",
            ".kilocode/rules/tone.md": "MARK-old\n",
            ".kilo/agents/critic.md": AGENT.format(
                "critic", "mode: subagent\ntools: Read, Bash\n", "Review."
            ),
        },
    )
    assert marks(drive("kilo", env=TOKEN).heard) == {"root": 2, "more": 1, "new": 1, "own": 1, "legacy": 1}
    assert passed(repo, "wiki") == ["${TOKEN}"]
    assert not (repo.home / "team").exists()
    assert not starts(repo, "b")
    assert_named(
        findings(repo, env=TOKEN),
        "server-file: drops all of opencode.json",
        "rule: AGENTS.md arrives twice",
        "rule: only one of",
        "unshared: tone: conflict",
        "plan: no `name`",
        "skill: clashes",
        "server-file: fill in ${TOKEN}",
        "stray: team.mjs",
        "stray: .kilo/AGENTS.md",
        "subagent: Claude-style `tools`",
    )


def test_kilo_gets_its_legacy_rules_in_a_subfolder(repo, drive):
    set_up(repo, "kilo", files=LEGACY | {".kilocode/rules/a.md": "MARK-folder\n", "api/x": ""})
    assert marks(drive("kilo", cwd="api").heard) == {"root": 1, "legacy": 1, "folder": 1}


def test_kilo_loads_a_listed_plugin_and_its_copy(repo, drive):
    set_up(repo, "kilo")
    log = (
        f'import fs from "node:fs"; fs.appendFileSync("{repo.home}/loads", "x"); export default () => ({{}});'
    )
    copies = dict.fromkeys([".opencode/plugins/team.js", ".kilo/plugin/team.js"], log)
    write(repo, copies | {"opencode.json": {"plugin": ["./.opencode/plugins/team.js"]}})
    drive("kilo")
    assert (repo.home / "loads").read_text() == "xx"
    assert_named(findings(repo), "stray: and its copy .kilo/plugin/team.js")
