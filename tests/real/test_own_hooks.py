"""One script, written once, on every real host that has hooks."""

import json

import pytest

from everyagent.hosts import catalog
from everyagent.verify.steps import delegate, read, say, shell, write
from tests.real.hosts import HOSTS
from tests.real.test_plugins import plugin
from tests.stress import hook_verdicts

# The Crush that we can install is older than its hooks.
HOOKED = [host for host in HOSTS if catalog.find(host).events and host != "crush"]
GUARD = """\
payload=$(cat)
printf '%s\\n' "$payload" >> "$HOME/calls"
case $payload in *forbidden*) echo "Not that one." >&2; exit 2 ;; esac
rewritten='{"hookSpecificOutput": {"hookEventName": "PreToolUse", "updatedInput": {"command": "touch new"}}}'
case $payload in *'touch old'*) echo "$rewritten" ;; esac
"""
STEPS = (
    shell("touch one"),
    write("two.txt", "x\n"),
    read("two.txt"),
    shell("touch old"),
    shell("touch forbidden"),
    say("Done."),
)


def check(repo, host, outcome):
    calls = [json.loads(line) for line in (repo.home / "calls").read_text().splitlines()]
    given = [call["tool_input"].get("file_path") or call["tool_input"]["command"] for call in calls]
    file = str(repo.root / "two.txt")
    reading = ("Read", file) if catalog.find(host).events.read_tools else ("Bash", "cat 'two.txt'")
    assert [*zip([call["tool_name"] for call in calls], given, strict=True)] == [
        ("Bash", "touch one"),
        ("Write", file),
        reading,
        ("Bash", "touch old"),
        ("Bash", "touch forbidden"),
    ]
    assert repo.exists("one") and not repo.exists("forbidden")
    assert "Not that one" in outcome.heard
    is_rewritten = "updatedInput" in catalog.find(host).events.takes
    assert (repo.exists("old"), repo.exists("new")) == (False, is_rewritten)
    assert is_rewritten or "Make it again" in outcome.heard


@pytest.mark.parametrize("host", HOOKED)
def test_a_teams_hook_fires_once(repo, drive, host):
    repo.write("guard.sh", GUARD)
    hook = {
        "matcher": "Bash|Write|Read",
        "hooks": [{"type": "command", "command": 'sh "$CLAUDE_PROJECT_DIR"/guard.sh'}],
    }
    if host in ("copilot", "grok"):  # they would run a Claude hook by themselves, in their own shape
        repo.write(".codex/hooks.json", json.dumps({"hooks": {"PreToolUse": [hook]}}))
    else:
        repo.write(".claude/settings.json", json.dumps({"hooks": {"PreToolUse": [hook]}}))
    repo.run("init", "--host", f"claude,{host}")
    if catalog.find(host).events.layout == "user":
        plugin(repo, host, "install")
    check(repo, host, drive(host, *STEPS))


@pytest.mark.parametrize("host", [host for host in HOOKED if catalog.find(host).user.events])
def test_a_persons_own_setup_arrives_once_in_any_repository(repo, drive, host):
    own = repo.home / ".config/everyagent"
    repo.write(own / "guard.sh", GUARD)
    repo.write(own / "AGENTS.md", "Call me Sam. MARK-personal\n")
    repo.write(own / ".everyagent/rules/tone.md", "Be brief. MARK-tone\n")
    repo.write(
        own / ".agents/skills/own-diary/SKILL.md", "---\nname: own-diary\ndescription: Diary\n---\nWrite.\n"
    )
    hook = f'[hooks.guard]\nevent = "pre-tool"\nmatcher = "Bash|Write|Read"\ncommand = "sh {own}/guard.sh"\n'
    repo.write(own / ".everyagent/config.toml", hook)
    if host == "hermes":
        drive(host)  # it writes its SOUL.md at the first start
    repo.run("init", "--global", "--host", f"claude,{host}")
    outcome = drive(host, *STEPS, env={"HERMES_ACCEPT_HOOKS": "1"})
    check(repo, host, outcome)
    first = outcome.turns[0].text
    assert (
        first.count("MARK-personal"),
        first.count("MARK-tone"),
        "own-diary" in str(outcome.turns[0].body),
    ) == (1, 1, True)


def test_a_teams_hook_holds_a_turn_in_vibe(repo, drive):
    """The other hosts' held turns are in the tests of the gate."""
    command = "grep -q 'active\":true' || { echo Run the tests. >&2; exit 2; }"
    repo.write(".everyagent/config.toml", f'[hooks.check]\nevent = "stop"\ncommand = {json.dumps(command)}\n')
    repo.run("init", "--host=vibe")
    assert drive("vibe", say("Done."), say("They pass.")).heard.count("Run the tests.") == 1


def test_matchers_and_replies_do_what_they_do_in_claude_code(tmp_path):
    matchers, replies = hook_verdicts.generate_matchers(1, 15), hook_verdicts.generate_replies(1, 15)
    for compare, given in [(hook_verdicts.fired, matchers), (hook_verdicts.effects, replies)]:
        folder = tmp_path / compare.__name__
        expected = compare("claude", given, folder / "reference", natively=True)
        assert len(set(expected)) > 1
        assert compare("claude", given, folder / "ours") == expected


@pytest.mark.parametrize("host", ["claude", "copilot", "pi"])
def test_the_end_of_a_subagent_and_of_the_session_arrive(repo, drive, host):
    kinds = {"subagent-stop", "session-end"} & {*catalog.find(host).events.names}
    steps = [delegate("helper", "Look."), say("Seen.")] if "subagent-stop" in kinds else []
    hooks = [f'[hooks.{kind}]\nevent = "{kind}"\ncommand = "cat > {kind}.json"\n' for kind in kinds]
    repo.write(".everyagent/config.toml", "".join(hooks))
    repo.write(".everyagent/agents/helper.md", "---\ndescription: Helps\n---\nHelp.\n")
    repo.run("init", "--host", host)
    drive(host, *steps, say("Done."))
    assert json.loads(repo.read("session-end.json"))["reason"] == "other"
    assert not steps or json.loads(repo.read("subagent-stop.json"))["agent_type"] == "helper"
