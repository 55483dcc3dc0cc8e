"""Each host's plugin, installed and removed by the host's own commands, in real sessions."""

import os

import pytest

from everyagent.hosts import catalog
from everyagent.verify import isolated_run
from everyagent.verify.steps import call, say, shell, write
from scripts import toolbox
from tests.hooks.agent import CONFLICT, TOKEN, set_up
from tests.real.hosts import HOSTS, installed
from tests.real.test_gate import WIRED, subjects
from tests.scratch import PROGRAMS

HOOKED = [name for name in HOSTS if (plugin := catalog.find(name).plugin) and plugin.hooks]
BARE_PATH = os.defpath.split(os.pathsep)
REFUSAL = "would get around git's hooks"
SKILL = "How to work in a repository that has a .everyagent folder"
TEAM_HOOK = '\n[hooks.count]\nevent = "pre-tool"\ncommand = "echo ran >> ~/count"\n'
# A user's settings, in a layout that no host would write.
OWN_SETTINGS = {
    ".json": '{\n\t"theme" : "dark"\n}',
    ".toml": '# Mine.\nmodel   = "mine"\n\n[tui]\nanimations = false  # calmer\n',
}


def with_host(repo, host):
    """Variables under which the host's program can be found, and stays offline."""
    folders = [installed(host).parent, toolbox.find_node() or "", repo.env["PATH"]]
    unpacked = toolbox.CACHE.parent / "unpacked" / host
    quiet = {"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1", "COPILOT_OFFLINE": "true", "PI_OFFLINE": "1"}
    cached = dict.fromkeys(["COPILOT_CACHE_HOME", "NODE_COMPILE_CACHE"], str(unpacked))
    return {"PATH": os.pathsep.join(map(str, folders))} | quiet | cached


def plugin(repo, host, verb, **options):
    command = [*isolated_run.namespace_command(), PROGRAMS / "everyagent", "plugin", verb, "--host", host]
    return repo.call(*command, env=with_host(repo, host), **options).output


def in_home(repo, host, path):
    return repo.home / path.replace("{folder}", catalog.find(host).user.folder).format(
        config=".config"
    ).lstrip("~/")


@pytest.mark.parametrize("host", HOOKED)
def test_the_plugin_guards_a_subfolder_alone_and_acts_once_beside_project_hooks(repo, drive, host):
    set_up(repo, "aider").write("a.txt", CONFLICT)
    plugin(repo, host, "install")
    repo.write("sub/release.sh", "git commit -am Bad\n")
    steps = shell("git commit --no-verify -am Forced"), shell("sh release.sh"), say("Done.")
    outcome = drive(host, *steps, cwd="sub", path=BARE_PATH)
    assert REFUSAL in outcome.results[0]
    assert "a.txt:1" in outcome.results[1]
    assert subjects(repo) == ["Save"]
    assert "current" in plugin(repo, host, "status")
    if host not in ("kimi", "hermes"):
        assert outcome.heard.count("everyagent/SKILL.md" if host == "codex" else SKILL) == 1
    if host in WIRED:
        acts_once(repo, drive, host)


def acts_once(repo, drive, host):
    repo.write(".everyagent/config.toml", repo.read(".everyagent/config.toml") + TEAM_HOOK)
    repo.run("init", "--host", host)
    outcome = drive(
        host, write("keys.py", f'KEY = "{TOKEN}"\n'), shell("git commit -nam Forced"), say("Done.")
    )
    assert outcome.heard.count("keys.py:1") == outcome.heard.count(REFUSAL) == 1
    assert (repo.home / "count").read_text() == "ran\n"
    arrivals = "".join(log.read_text() for log in repo.root.glob(".git/everyagent/*/seen-*")).split()
    assert {host, f"{host}-plugin"} <= {*arrivals}


@pytest.mark.parametrize("host", [name for name in HOOKED if catalog.find(name).plugin.install])
def test_the_hosts_own_commands_install_update_and_restore(repo, host):
    settings = in_home(repo, host, catalog.find(host).plugin.enabled.path)
    if own := host != "gemini" and OWN_SETTINGS[settings.suffix]:
        settings.parent.mkdir(parents=True)
        settings.write_text(own)
    assert "installed" in plugin(repo, host, "install")
    assert "unchanged" in plugin(repo, host, "install")
    in_home(repo, host, "{folder}/everyagent-plugin/launcher.sh").unlink()
    assert "updated" in plugin(repo, host, "update")
    assert "current" in plugin(repo, host, "status")
    assert plugin(repo, host, "remove") == f"{host}: removed\n"
    assert (settings.exists() and settings.read_text()) == own
    assert not in_home(repo, host, "{folder}/everyagent-plugin").exists()
    assert not [*repo.home.rglob("trustedFolders.json")]


@pytest.mark.parametrize(
    ("host", "command", "parts"),
    [
        ("claude", "plugin validate --strict", [".", ".claude-plugin/plugin.json"]),
        ("gemini", "extensions validate", ["."]),
        ("grok", "plugin validate", ["."]),
    ],
)
def test_the_hosts_validator_accepts_the_plugin(repo, drive, host, command, parts):
    repo.run("plugin", "install", "--host", host, expect=None)  # The host is not on this PATH.
    for part in parts:
        drive(
            host, argv=(*command.split(), str(in_home(repo, host, catalog.find(host).plugin.folder) / part))
        )


@pytest.mark.parametrize(
    ("host", "launch"),
    [
        ("claude", {"prompt": "/everyagent:check --all"}),
        ("gemini", {"prompt": "/everyagent:check --all"}),
        ("opencode", {"prompt": "a.txt", "args": ("--command", "everyagent-check")}),
    ],
)
def test_a_slash_command(repo, drive, host, launch):
    plugin(set_up(repo, "aider"), host, "install")
    outcome = drive(host, shell("echo caller=$EVERYAGENT_HOST"), say("Done."), **launch)
    assert f"Run `everyagent check {launch['prompt'].split()[-1]}`" in outcome.heard
    assert "review this branch" not in outcome.heard  # Only a person may start it.
    assert ("caller=opencode" in outcome.results[0]) == (host == "opencode")


def test_pi_has_commands_and_a_tool_that_only_reads(repo, drive):
    plugin(repo, "pi", "install")
    assert "everyagent" not in drive("pi", say("Done.")).turns[0].tools
    set_up(repo, "aider").write("a.txt", CONFLICT)
    steps = [call("everyagent", {"arguments": words}) for words in (["check", "--all"], ["remove", "--all"])]
    outcome = drive("pi", *steps, say("Done."), prompt="/everyagent-check --all", trust=False)
    assert "Run `everyagent check --all`" in outcome.heard
    assert "a.txt:1" in outcome.results[0]
    assert "changes nothing" in outcome.results[1]
    assert repo.exists(".everyagent/lock.json")


def test_hermes_gets_what_it_missed(repo, drive):
    plugin(repo, "hermes", "install")
    repo.write("AGENTS.md", "Migrations are append-only.\n")
    set_up(repo, "hermes")
    for cwd in (".", "sub"):
        outcome = drive("hermes", shell("git commit -nam Forced"), say("Done."), cwd=cwd)
        assert REFUSAL in outcome.results[0]
        assert outcome.heard.count("Migrations are append-only") == 1
        assert outcome.heard.count(".agents/skills/deploy/SKILL.md: Ships a release.") == 1


def test_codex_leaves_a_checkpoint_before_the_hooks_are_trusted(repo, drive):
    plugin(set_up(repo, "aider"), "codex", "install")
    drive("codex", say("Done."), trust=False)
    assert "codex" in repo.run("status").output
