import json

from everyagent.verify.driver import free_port
from everyagent.verify.steps import shell
from tests.doctor.helpers import SKILL, assert_named, findings, set_up, write
from tests.real.test_setup import marks
from tests.real.traps import (
    OUR_SKILL,
    RULE,
    TOKEN,
    apart_from_trust,
    plugin_that_touches,
    server,
    servers,
    starts,
)


def test_doctor_names_what_pi_gets_wrong(repo, drive):
    set_up(repo, "pi", files=RULE | OUR_SKILL)
    write(
        repo,
        {
            "AGENTS.override.md": "Be brief.\n",
            "~/.pi/agent/APPEND_SYSTEM.md": "MARK-own\n",
            ".pi/AGENTS.md": "MARK-stray\n",
            ".pi/skill/mine/SKILL.md": SKILL.replace("deploy", "mine").format("MARK-mine"),
            "~/.agents/skills/deploy/SKILL.md": SKILL.format("MARK-rival"),
            ".pi/extensions/team.mjs": plugin_that_touches(repo, "loaded"),
            ".pi/mcp.json": "// the team's\n" + json.dumps(servers(repo, "tracker", exposure="direct")),
        },
    )
    assert set(marks(drive("pi", trust=False).heard)) == {"own", "rival"}
    assert "not trusted" in json.dumps(findings(repo))
    write(repo, {"~/.pi/agent/trust.json": {str(repo.root.parent): True}})
    assert set(marks(drive("pi", trust=False).heard)) == {"rule", "skill", "own"}  # Our hook brings "own".
    assert not starts(repo, "tracker")
    assert not (repo.home / "loaded").exists()
    assert_named(
        findings(repo),
        "hidden: AGENTS.override.md",
        "strict-json: .pi/mcp.json",
        "skill: clashes",
        "stray: .pi/AGENTS.md",
        "stray: .pi/skill/mine",
        "stray: team.mjs",
    )


def test_pi_with_an_import_and_servers_in_claudes_dialect(repo, drive):
    set_up(repo, "pi", files={"AGENTS.md": "MARK-root\n@docs/a.md\n", "docs/a.md": "MARK-more\n"})
    wiki = server(repo, "wiki", exposure="direct")
    wiki["args"] += ["${TOKEN}"]
    write(repo, {".pi/mcp.json": {"mcpServers": {"tracker": server(repo, "tracker"), "wiki": wiki}}})
    write(repo, {".pi/extensions/team.mjs": plugin_that_touches(repo, "loaded")})
    write(repo, {".pi/settings.json": {"extensions": ["extensions/team.mjs"]}})
    outcome = drive("pi", shell("true"), env=TOKEN)
    assert marks(outcome.heard) == {"root": 1, "more": 1}
    assert [tool for tool in outcome.turns[-1].tools if "echo" in tool] == ["mcp__wiki__echo"]
    assert starts(repo, "wiki")[0]["args"] == ["${TOKEN}"]
    assert (repo.home / "loaded").exists()
    assert_named(
        apart_from_trust(repo, env=TOKEN),
        "server-file: behind `codemode`",
        "server-file: fill in ${TOKEN}",
    )


def test_pi_opens_no_sse_stream(repo, drive):
    port = free_port()
    set_up(repo, "pi")
    wiki = {"type": "sse", "url": f"http://127.0.0.1:{port}/events", "exposure": "direct"}
    write(repo, {".pi/mcp.json": {"mcpServers": {"wiki": wiki}}})
    outcome = drive("pi", shell("sleep 1"), port=port)
    # A stream begins with a request that has no body.
    assert all(request.body for request in outcome.requests if request.path == "/events")
    assert not [tool for tool in outcome.turns[-1].tools if "wiki" in tool]
    assert_named(apart_from_trust(repo), "server-file: speaks SSE")
