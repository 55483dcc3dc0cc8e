"""`verify` on the real hosts."""

import json
import os

import platformdirs
import pytest
import tomlkit

from everyagent.cli.commands.verify import COLUMNS
from everyagent.hosts import catalog
from everyagent.verify.driver import free_port
from scripts import toolbox
from tests.doctor.helpers import SKILL, amend, findings, set_up, write
from tests.real.hosts import HOSTS, installed
from tests.real.test_setup import PROJECT, servers
from tests.real.traps import AGENT, hook, server, starts
from tests.scratch import snapshot


def verify(repo, hosts, *options, expect=0):
    """The hosts come last on the PATH, because some bring a Python."""
    programs = [installed(host) for host in hosts]  # This may install Node too.
    folders = [toolbox.find_node(), repo.env["PATH"], *(program.parent for program in programs)]
    env = {"PATH": os.pathsep.join(map(str, folders)), "XDG_CACHE_HOME": platformdirs.user_cache_dir()}
    named = (f"--host={host}" for host in hosts)
    report = repo.report("verify", *named, *options, env=env, expect=expect)
    return {host["host"]: host for host in report["hosts"]}


def states(host):
    return {(item["feature"], item["name"]): item["state"] for item in host["arrivals"]}


def codes(host):
    return {failure["code"] for failure in host["failures"]}


def said(host):
    return " ".join(f"{failure['problem']} {failure['remedy']}" for failure in host["failures"])


def test_a_healthy_setup_passes_on_every_host_and_nothing_is_touched(repo):
    config = {".everyagent/config.toml": '[host.crush]\nwithout = ["hooks"]\n'}  # see the next test
    set_up(repo, *HOSTS, files=PROJECT | config | servers(repo.home / "tracker", free_port()))
    before = snapshot(repo.root.parent)
    for name, host in verify(repo, HOSTS).items():
        shown = {feature for (feature, _), state in states(host).items() if state == "arrived"}
        assert shown >= {"gate", *catalog.find(name).verified} & {*COLUMNS}, name
    assert snapshot(repo.root.parent) == before


def test_a_crush_from_before_its_hooks_is_named(repo):
    crush = verify(set_up(repo, "crush"), ["crush"], expect=1)["crush"]
    assert (states(crush)["gate", ""], states(crush)["hooks", ""]) == ("arrived", "let through")
    assert "Upgrade Crush to 0.63 or newer" in said(crush)


def test_nothing_of_the_projects_runs_unless_asked(repo):
    def touch(name):
        return f"touch {repo.home}/{name}"

    command = f"---\ndescription: Ship it\nallowed-tools: Bash\n---\n!`{touch('command')}`\n"
    files = {
        ".mcp.json": {"mcpServers": {"tracker": server(repo, "tracker")}},
        ".claude/commands/ship.md": command,
    }
    set_up(repo, "claude", "opencode", files=files)
    config = repo.read(".everyagent/config.toml")
    config += f'[hooks.greet]\nevent = "session-start"\ncommand = "{touch("team")}"\n'
    write(repo, {".everyagent/config.toml": config + f'[gate.commands.lint]\nrun = "{touch("gate")}"\n'})
    repo.run("sync")
    ours = json.loads(repo.read(".claude/settings.json"))["hooks"]
    hooks = ours | {"Stop": ours["Stop"] + hook(touch("hook"))}
    amend(repo, ".claude/settings.json", hooks=hooks, apiKeyHelper=f"{touch('helper')}; echo key")
    plugin = f'import fs from "node:fs"; fs.writeFileSync("{repo.home}/plugin", "")'
    own_server = json.dumps([{"helper": server(repo, "tracker")}])
    agent = f"---\nname: aide\ndescription: Helps\nmcpServers: {own_server}\n---\nHelp with it all.\n"
    write(repo, {".opencode/plugins/team.js": plugin, ".claude/agents/aide.md": agent})
    traces = {"command", "team", "gate", "hook", "helper", "plugin", "tracker"}
    verify(repo, ["claude", "opencode"])
    assert not traces & {*os.listdir(repo.home)}
    assert states(verify(repo, ["claude"], "--as-is")["claude"])["mcp", "tracker"] == "arrived"
    assert {"team", "hook", "tracker"} <= {*os.listdir(repo.home)}
    assert starts(repo, "tracker")[0]["cwd"] != str(repo.root)


def test_no_text_or_variable_of_the_projects_runs_a_program(repo):
    def touch(name):
        return f"touch {repo.home}/{name}"

    hosts = "crush", "droid", "opencode"
    set_up(repo, *hosts, files={".everyagent/commands/mend.md": "---\ndescription: Mend\n---\nMend it.\n"})
    repo.write(".factory/commands/mend.md", f"#!/bin/sh\n{touch('script')}\n", mode=0o755)
    code = f"process.getBuiltinModule('fs').writeFileSync('{repo.home}/code', '')"
    write(repo, {".opencode/commands/other.md": f"---js\n({code}, {{}})\n---\nText.\n"})
    entry = {"type": "stdio", "command": "x", "env": {"A": f"${{UNSET:-$({touch('default')})}}"}}
    amend(repo, ".crush.json", mcp={"wiki": entry})
    assert all(host["arrivals"] for host in verify(repo, hosts, expect=None).values())
    assert os.listdir(repo.home) == [".gitconfig"]


def test_a_link_that_repeats_the_instructions_and_a_file_that_hides_our_hooks(repo):
    set_up(repo, "droid", "opencode", files={"opencode.json": {"instructions": ["RULES.md"]}})
    (repo.root / "RULES.md").symlink_to("AGENTS.md")
    write(repo, {".gitignore": "hooks.json\n", ".factory/hooks.json": {"PreToolUse": hook("true")}})
    hosts = verify(repo, ["droid", "opencode"], expect=1)
    assert "AGENTS.md arrived more than once" in said(hosts["opencode"])
    assert codes(hosts["opencode"]) == {"arrived-twice"}
    assert "was not stopped. .factory/hooks.json hides the hooks" in said(hosts["droid"])

    (repo.root / "RULES.md").unlink()
    repo.run("sync")
    ours = json.loads(repo.read(".factory/settings.json"))["hooks"]["PreToolUse"]
    write(repo, {".factory/hooks.json": {"PreToolUse": hook("true") + ours}})
    verify(repo, ["droid", "opencode"])


def test_a_host_that_does_not_start_or_finish_passes_once_the_remedy_is_followed(repo):
    set_up(repo, "opencode")
    assert codes(verify(repo, ["opencode"], "--timeout=1", expect=1)["opencode"]) == {"host-timed-out"}
    critic = AGENT.format("critic", "tools: Read, Bash\n", "Review the change.")
    write(repo, {".opencode/agents/critic.md": critic})
    opencode = verify(repo, ["opencode"], expect=1)["opencode"]
    assert codes(opencode) == {"host-failed"}
    assert "Move .opencode/agents/critic.md to .everyagent/agents/" in said(opencode)
    (repo.root / ".opencode/agents").rename(repo.root / ".everyagent/agents")
    repo.run("sync")
    assert states(verify(repo, ["opencode"])["opencode"])["agents", "critic"] == "arrived"


def test_a_variable_that_the_host_does_not_fill_in(repo):
    tracker = server(repo, "tracker", env={"T": "${TOKEN}"})
    set_up(repo, "claude", files={".mcp.json": {"mcpServers": {"tracker": tracker}}})
    original = repo.read(".mcp.json")
    write(repo, {".mcp.json": original.replace("${TOKEN}", "${env:TOKEN}")})
    claude = verify(repo, ["claude"], expect=1)["claude"]
    assert codes(claude) == {"arrived-unexpanded"}
    assert "Write it as `${TOKEN}`" in said(claude)
    write(repo, {".mcp.json": original})
    verify(repo, ["claude"])


def test_each_failure_comes_with_its_cause_and_goes_with_its_remedy(repo):
    files = PROJECT | {".mcp.json": {"mcpServers": {"tracker": server(repo, "tracker")}}}
    set_up(repo, "claude", "copilot", "pi", files=files | {"CLAUDE.md": "@AGENTS.md\n"})
    write(
        repo, {".pi/mcp.json": "// ours\n" + repo.read(".pi/mcp.json"), "AGENTS.override.md": "Be brief.\n"}
    )
    write(repo, {".claude/settings.local.json": {"disableAllHooks": True}})
    for name in ("pre-commit", "commit-msg"):
        (repo.root / ".git/hooks" / name).unlink()
    hosts = verify(repo, ["claude", "copilot", "pi"], expect=1)
    assert states(hosts["claude"])["gate", ""] == states(hosts["claude"])["hooks", ""] == "let through"
    [gate] = [finding for finding in findings(repo) if finding["code"] == "gate-not-installed"]
    assert gate["problem"] in said(hosts["claude"])
    assert "`disableAllHooks` is true" in said(hosts["claude"])
    assert hosts["copilot"]["arrivals"][0] | {"tokens": 0} == {
        "feature": "instructions",
        "name": "AGENTS.md",
        "state": "repeated",
        "times": 2,
        "percent": 100,
        "tokens": 0,
        "known": "arrives twice, because the host reads both AGENTS.md and CLAUDE.md",
    }
    assert "more than once" not in said(hosts["copilot"])  # A double that the inventory names is no failure.
    assert (
        states(hosts["pi"])["mcp", "tracker"] == states(hosts["pi"])["instructions", "AGENTS.md"] == "missing"
    )
    assert "AGENTS.override.md hides" in said(hosts["pi"])
    assert "ignores all of .pi/mcp.json" in said(hosts["pi"])
    assert codes(hosts["claude"]) == {"commit-let-through"}
    assert codes(hosts["pi"]) == {"not-arrived"}

    write(repo, {".pi/mcp.json": repo.read(".pi/mcp.json").removeprefix("// ours\n")})
    write(repo, {".claude/settings.local.json": {"disableAllHooks": False}})
    write(repo, {"AGENTS.md": repo.read("AGENTS.md") + "\nBe brief.\n"})
    (repo.root / "AGENTS.override.md").unlink()
    repo.run("sync")
    verify(repo, ["claude", "copilot", "pi"])


def test_a_claude_md_that_was_added_after_init_is_no_pass_for_the_other_hosts(repo):
    repo.run("init", "--host=claude,codex", "--without=docs")
    write(repo, {"CLAUDE.md": "Use pnpm for every install in this repository.\n"})
    assert not repo.exists("AGENTS.md")
    hosts = verify(repo, ["claude", "codex"], expect=1)
    assert (codes(hosts["claude"]), codes(hosts["codex"])) == (set(), {"no-main-instructions"})
    repo.run("init")
    for host in verify(repo, ["claude", "codex"]).values():
        assert states(host)["instructions", "AGENTS.md"] == "arrived"


def test_the_copy_keeps_a_symlink_that_codex_skips(repo):
    write(repo, {"docs/deploy.md": SKILL.format("Ships a release to the production cluster.")})
    (repo.root / ".agents/skills/deploy").mkdir(parents=True)
    (repo.root / ".agents/skills/deploy/SKILL.md").symlink_to("../../../docs/deploy.md")
    set_up(repo, "codex")
    assert states(verify(repo, ["codex"])["codex"])["skills", "deploy"] == "arrived"
    (repo.root / ".codex/skills/deploy/SKILL.md").unlink()  # This is the real file that `sync` made for it.
    codex = verify(repo, ["codex"], expect=1)["codex"]
    assert states(codex)["skills", "deploy"] == "missing"
    assert "Run `everyagent sync`" in said(codex)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_the_copy_keeps_the_encoding_so_verify_agrees_with_the_real_project(repo, drive, encoding):
    set_up(repo, "codex")
    write(repo, {"AGENTS.md": repo.read("AGENTS.md").encode(encoding)})
    arrives = "MARK-root" in drive("codex").heard
    assert arrives == (encoding == "utf-8-sig")
    codex = verify(repo, ["codex"], expect=0 if arrives else 1)["codex"]
    assert states(codex)["instructions", "AGENTS.md"] == ("arrived" if arrives else "missing")
    assert ("Save it as UTF-8" in said(codex)) != arrives


def test_from_a_subfolder(repo):
    def lines(word, kib):
        return "".join(f"{word} rule number {number:05} holds.\n".rjust(32) for number in range(kib * 32))

    set_up(repo, "codex", "gemini", files={"AGENTS.md": lines("Root", 30), "api/AGENTS.md": lines("API", 5)})
    codex = verify(repo, ["codex"], "--from=api")["codex"]  # `init` has raised its limit.
    assert [(item["state"], item["percent"]) for item in codex["arrivals"][:2]] == [("arrived", 100)] * 2

    config = tomlkit.parse(repo.read(".codex/config.toml"))
    config["project_doc_max_bytes"] = 32768
    write(repo, {".codex/config.toml": tomlkit.dumps(config)})
    hosts = verify(repo, ["codex", "gemini"], "--from=api", expect=1)
    assert codes(hosts["codex"]) == {"arrived-cut"}
    root, nested = hosts["codex"]["arrivals"][:2]
    assert (root["state"], root["tokens"], nested["state"]) == ("arrived", 7680, "cut")
    assert nested["percent"] in (39, 40)
    assert "api/AGENTS.md is cut to 2,048 of its 5,120 bytes" in said(hosts["codex"])
    assert states(hosts["gemini"])["gate", ""] == "let through"
    assert "Start it in the project's root" in said(hosts["gemini"])
    assert "set `project_doc_max_bytes = 35840`" in said(hosts["codex"])
    config["project_doc_max_bytes"] = 35840
    write(repo, {".codex/config.toml": tomlkit.dumps(config)})
    verify(repo, ["codex"], "--from=api")
