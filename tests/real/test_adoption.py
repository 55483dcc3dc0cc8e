"""Nobody loses: on the real hosts, what arrived before `init` arrives after it, once."""

import pytest

from everyagent.verify.steps import read
from tests.adoption import SIX_HOSTS, states, subagent, write
from tests.real.test_setup import marks

HOSTS = ["claude", "codex", "copilot", "gemini", "opencode", "pi"]
SETUPS = {
    "claude": {
        "CLAUDE.md": "Use pnpm. MARK-main\n\n@docs/style.md\n",
        "docs/style.md": "Use tabs. MARK-import\n",
        ".claude/rules/tone.md": "Be brief. MARK-rule\n",
    },
    "gemini": {
        "GEMINI.md": "Use pnpm. MARK-main\n",
        ".cursor/rules/tone.mdc": "---\nalwaysApply: true\n---\nMARK-rule\n",
    },
    "github": {
        ".claude/CLAUDE.md": "Use pnpm. MARK-main\n",
        ".github/copilot-instructions.md": "No semicolons. MARK-copilot\n",
        ".github/instructions/tone.instructions.md": '---\napplyTo: "**"\n---\nBe brief. MARK-rule\n',
    },
}


@pytest.mark.parametrize("setup", SETUPS)
@pytest.mark.parametrize("host", HOSTS)
def test_every_selected_host_gets_every_text_once(repo, drive, host, setup):
    write(repo, SETUPS[setup])
    repo.run("init", f"--host={SIX_HOSTS},pi")
    assert marks(drive(host).heard) == marks("".join(SETUPS[setup].values()))


@pytest.mark.parametrize(
    ("host", "setup"),
    [
        ("copilot", "github"),
        ("copilot", "claude"),
        ("opencode", "claude"),
        ("pi", "claude"),
        ("gemini", "gemini"),
    ],
)
def test_a_host_that_is_not_selected_keeps_what_it_had(repo, drive, host, setup):
    write(repo, SETUPS[setup])
    before = marks(drive(host).heard)
    repo.run("init", "--host=claude,codex,zed")
    after = marks(drive(host).heard)
    assert before and {mark: after[mark] for mark in before} == before


@pytest.mark.parametrize("host", ["claude", "gemini", "opencode"])
def test_nested_instructions_arrive(repo, drive, host):
    write(repo, {"CLAUDE.md": "MARK-main\n", "api/CLAUDE.md": "MARK-nested\n", "api/a.ts": "export {};\n"})
    repo.run("init", f"--host={SIX_HOSTS}")
    assert marks(drive(host, read("api/a.ts")).heard) == {"main": 1, "nested": 1}


@pytest.mark.parametrize(
    ("host", "path", "text"),
    [
        ("codex", ".codex/config.toml", 'developer_instructions = "Call me Sam. MARK-own"\n'),
        ("pi", ".pi/APPEND_SYSTEM.md", "Call me Sam. MARK-own\n"),
    ],
)
@pytest.mark.parametrize("owner", ["person", "project"])
def test_own_text_arrives_beside_the_teams_rule(repo, drive, host, path, text, owner):
    place = repo.home / path.replace(".pi/", ".pi/agent/") if owner == "person" else path
    write(repo, {place: text, ".claude/rules/tone.md": "Be brief. MARK-rule\n"})
    assert marks(drive(host).heard) == {"own": 1}
    repo.run("init", f"--host={host}")
    assert marks(drive(host).heard) == {"own": 1, "rule": 1}


def test_gemini_gets_a_subagent_whose_name_is_no_slug(repo, drive):
    write(repo, {".claude/agents/release-manager.md": subagent("Release Manager")})
    repo.run("init", "--host=gemini")
    assert "release-manager" in drive("gemini").heard


@pytest.mark.parametrize("original", ["CLAUDE.md", "GEMINI.md"])
@pytest.mark.parametrize(
    "front_matter", ["", "---\ndescription: Rules\n---\n"], ids=["plain", "front matter"]
)
def test_copilot_loads_only_one_of_two_equal_files(repo, drive, original, front_matter):
    write(repo, {original: f"{front_matter}Use pnpm. MARK-main\n"})
    repo.run("init", "--host=copilot")
    assert (marks(drive("copilot").heard)["main"], states(repo, "AGENTS.md")["copilot"]) == (1, "delivered")
