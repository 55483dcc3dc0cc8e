import json

import pytest
import tomlkit

from everyagent.verify.driver import free_port
from everyagent.verify.steps import say, shell
from everyagent.verify.steps import write as write_file
from tests.doctor.helpers import amend, assert_named, findings, set_up, write
from tests.hooks.agent import CONFLICT
from tests.real.test_plugins import plugin
from tests.real.test_setup import marks
from tests.real.traps import (
    AGENT,
    FORCE,
    TOKEN,
    apart_from_trust,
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

# Without this, `init` takes a host's setting that signs commits for the team's choice.
NO_TRAILERS = {".everyagent/config.toml": '[gate]\nattribution = "block"\n'}


def test_doctor_names_what_qwen_gets_wrong(repo, drive):
    agents = {
        ".everyagent/agents/terse.md": AGENT.format("terse", "", "123456789"),
        ".everyagent/agents/enough.md": AGENT.format("enough", "", "1234567890"),
    }
    set_up(repo, "qwen", files=agents)
    declare(repo, team_hook(repo, "post-tool") + team_hook(repo, "stop"))
    write(repo, {".mcp.json": servers(repo, "tracker", env={"T": "${TOKEN}"}), "QWEN.md": "@AGENTS.md\n"})
    port = free_port()
    wiki = {"type": "http", "url": f"http://127.0.0.1:{port}/mcp"}
    theirs = {"wiki": wiki, "chat": server(repo, "chat", env={"T": "${TOKEN:-none}"})}
    amend(repo, ".qwen/settings.json", general={"gitCoAuthor": {"commit": True}}, mcpServers=theirs)
    outcome = drive("qwen", shell('git commit --allow-empty -m "Work" && false'), env=TOKEN, port=port)
    assert (fired(repo), passed(repo, "chat")) == ({"stop"}, ["${TOKEN:-none}"])
    heard = marks(outcome.heard)
    assert "Removed `Co-authored-by: Qwen-Coder" in outcome.results[0]
    assert repo.git("log", "-1", "--format=%B").strip() == "Work"
    assert "mcp__wiki" not in outcome.heard
    assert (set(heard), heard["root"]) == ({"root", "enough"}, 2)
    assert starts(repo, "tracker")[0]["env"]["T"] == "${TOKEN}"
    found = findings(repo, env=TOKEN)
    assert_named(
        found,
        "subagent: terse.md has a body of under 10",
        "server-file: fill in ${TOKEN}",
        "server-file: fill in ${TOKEN:-none}",
        "hook: after a command that fails",
        "server-file: taken for an SSE server",
        "plan: arrives twice, because the host reads both AGENTS.md and QWEN.md",
        "setting: still signs",
    )


def test_doctor_names_what_kimi_gets_wrong(repo, drive):
    set_up(repo, "kimi", files={".kimi-code/mcp.json": servers(repo, "wiki")})
    write(repo, {".mcp.json": servers(repo, "tracker", env={"T": "${TOKEN}"})})
    drive("kimi", trust=False, env=TOKEN)
    assert not starts(repo, "wiki")
    assert "not trusted" in json.dumps(findings(repo))
    write(repo, {"~/.kimi-code/workspace-trust/project": {"root": str(repo.root), "trustedAt": 1}})
    port = free_port()
    events = {"type": "sse", "url": f"http://127.0.0.1:{port}/mcp"}
    amend(repo, ".mcp.json", mcpServers=json.loads(repo.read(".mcp.json"))["mcpServers"] | {"events": events})
    assert "mcp__events" in drive("kimi", trust=False, env=TOKEN, port=port).heard  # The mock has no SSE.
    assert starts(repo, "tracker")[0]["env"]["T"] == "${TOKEN}"
    assert_named(
        findings(repo, env=TOKEN),
        "server-file: fill in ${TOKEN}",
        "server-file: for an HTTP server",
        "plan: takes hooks only in",
    )


def test_kimi_takes_hooks_only_from_its_plugin(repo, drive):
    set_up(repo, "kimi")
    own = tomlkit.dumps({"hooks": [{"event": "UserPromptSubmit", "command": f"touch {repo.home}/touched"}]})
    write(repo, {".kimi-code/config.toml": own, "KIMI.md": "MARK-stray\n"})
    hooks = "".join(team_hook(repo, event) for event in ("prompt", "post-tool", "stop"))
    declare(repo, hooks + '[permissions]\ndeny = ["Bash(touch *)"]\n')
    assert marks(drive("kimi", shell("touch denied")).heard) == {"root": 1}
    assert repo.exists("denied")
    assert not {"touched", "fired"} & {path.name for path in repo.home.iterdir()}
    assert_named(
        findings(repo),
        "plan: NOT enforced: only the user-level plugin",
        "plan: takes hooks only in",
        "stray: `hooks` in .kimi-code/config.toml",
        "stray: KIMI.md",
        "hook: after a command that fails",
        "hook: in a headless run",
    )
    plugin(repo, "kimi", "install")
    drive("kimi", shell("exit 3"), shell("touch again"))
    assert (fired(repo), repo.exists("again")) == ({"prompt"}, False)
    assert "plan" not in {finding["check"] for finding in findings(repo)}


def test_doctor_names_what_cline_gets_wrong(repo, drive):
    set_up(repo, "cline", files={".mcp.json": servers(repo, "tracker")})
    declare(repo, team_hook(repo, "prompt") + team_hook(repo, "pre-tool"))
    own = servers(repo, "wiki", env={"T": "${TOKEN}"})
    write(repo, {".cline/rules/tone.md": "MARK-new\n", ".clinerules/tone.md": "MARK-old\n"})
    write(
        repo,
        {".cline/mcp.json": servers(repo, "tracker"), "~/.cline/data/settings/cline_mcp_settings.json": own},
    )
    assert len(marks(drive("cline", shell("true"), env=TOKEN).heard).keys() & {"new", "old"}) == 1
    assert (passed(repo, "wiki"), starts(repo, "tracker"), fired(repo)) == (["${TOKEN}"], [], {"pre-tool"})
    assert_named(
        findings(repo, env=TOKEN),
        "rule: only one of",
        "unshared: tone: conflict",
        "plan: tracker: not delivered",
        "stray: .cline/mcp.json",
        "server-file: fill in ${TOKEN}",
        "hook: for a prompt on the command line",
    )


def test_droid_runs_our_hooks_beside_a_hooks_file(repo, drive):
    set_up(repo, "droid")
    theirs = {"PreToolUse": hook(f"touch {repo.home}/touched")}
    write(repo, {".factory/hooks.json": theirs})
    repo.run("sync")
    drive("droid", FORCE)
    assert ((repo.home / "touched").exists(), was_forced(repo), findings(repo)) == (True, False, [])
    write(repo, {".gitignore": "hooks.json\n", ".factory/hooks.json": theirs})
    repo.run("sync")
    drive("droid", FORCE)
    assert was_forced(repo)
    assert_named(findings(repo), "hook-file: hides the hooks in .factory/settings.json for PreToolUse")


def test_doctor_names_what_aider_gets_wrong(repo, drive):
    settings = "git-commit-verify: false\nattribute-co-authored-by: true\n"
    set_up(repo, "aider", files=NO_TRAILERS | {".aider.conf.yml": settings}).commit()
    write(repo, {"~/own.md": "MARK-own\n", "~/.aider.conf.yml": f"read: [{repo.home}/own.md]\n"})
    outcome = drive("aider", write_file("a.txt", CONFLICT), say("Forced"))
    assert marks(outcome.turns[0].text) == {"root": 1}
    assert "Co-authored-by: aider" in repo.git("log", "-1")
    assert_named(findings(repo), "shadow: `read`", "setting: skip the gate", "setting: still signs")


def test_aider_signs_in_the_authors_name(repo, drive):
    set_up(repo, "aider", files=NO_TRAILERS | {".aider.conf.yml": "attribute-author: true\n"}).commit()
    outcome = drive("aider", write_file("a.txt", "x\n"), *[say("Work")] * 3, expect=None)
    assert "(aider)" in outcome.output + repo.git("log", "-1", "--format=%an")
    assert_named(findings(repo), "setting: `attribute-author` is true")


@pytest.mark.parametrize(
    ("host", "record"),
    [("grok", '[folders."{}"]\ntrusted = true\ndecided_at = 1\n'), ("vibe", 'trusted = ["{}"]\n')],
    ids=["grok", "vibe"],
)
def test_doctor_and_the_host_agree_on_which_folder_is_trusted(repo, drive, host, record):
    set_up(repo, host)
    verdicts = []
    for folder in (repo.home, repo.root.parent, repo.root):
        write(repo, {f"~/.{host}/trusted_folders.toml": record.format(folder)})
        verdicts.append(not findings(repo))
        assert ("root" in marks(drive(host, trust=False).heard)) == verdicts[-1], folder
    assert verdicts[::2] == [False, True]


@pytest.mark.parametrize("host", ["codex", "gemini"])
def test_a_server_does_not_inherit_its_token(repo, drive, host):
    token = {"TRACKER_TOKEN": "the-value"}
    set_up(repo, host, files={".mcp.json": servers(repo, "tracker")})
    drive(host, shell("sleep 1"), env=token)
    assert "TRACKER_TOKEN" not in starts(repo, "tracker")[0]["env"]
    assert_named(apart_from_trust(repo, env=token), "server: does not get your TRACKER_TOKEN")


def test_minimax_reads_claude_md_in_place_of_agents_md_and_cuts_it(repo, drive):
    set_up(repo, "minimax", files={"CLAUDE.md": "@AGENTS.md\nMARK-claude\n"})
    assert marks(drive("minimax").heard) == {"claude": 1}
    assert_named(findings(repo), "hidden: CLAUDE.md hides AGENTS.md")
    (repo.root / "CLAUDE.md").unlink()
    (repo.root / "CLAUDE.md").symlink_to("AGENTS.md")
    assert "hides" not in repo.run("sync").stdout
    for size, heard in ((32768, {"root", "end"}), (32800, {"root"})):
        write(repo, {"AGENTS.md": ("MARK-root\n" + "word " * 7000)[: size - 10] + " MARK-end\n"})
        assert marks(drive("minimax").heard).keys() == heard
        assert_named(findings(repo), *["cut: to 32,768"] * ("end" not in heard))
