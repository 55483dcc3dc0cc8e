"""Manual, grouped and nested skills, single arguments, and GitHub's folder, on the real hosts."""

import re

import pytest

from everyagent.hosts import catalog
from everyagent.verify.steps import read
from tests.real.hosts import able_to
from tests.real.test_setup import COMMAND, counted, marks

SKILL = "---\nname: {0}\ndescription: MARK-{0}\n{1}---\nDo it.\n"
FILES = {
    "AGENTS.md": "MARK-root\n",
    "api/server.ts": "export {};\n",
    ".agents/skills/manual/SKILL.md": SKILL.format("manual", "disable-model-invocation: true\n"),
    ".agents/skills/group/grouped/SKILL.md": SKILL.format("grouped", ""),
    "api/.claude/skills/nested/SKILL.md": SKILL.format("nested", ""),
    "api/.cursor/rules/local.mdc": "---\nalwaysApply: true\n---\nMARK-local\n",
    ".cursor/rules/attached.mdc": "MARK-attached\n",
    ".cursor/rules/top.mdc": "---\nglobs: *.ts\n---\nMARK-top\n",
    ".everyagent/rules/deep.md": "---\npaths: '*.ts'\n---\nMARK-deep\n",
    ".everyagent/commands/mend.md": "ARGS($0|$ARGUMENTS[1])\n",
}


def set_up(repo, files, *hosts):
    for path, text in files.items():
        repo.write(path, text)
    repo.run("init", f"--host={','.join(hosts)}", "--without=gate,hooks,docs")


@pytest.mark.parametrize("host", ["claude", "codex", "gemini", "pi", "qwen"])
def test_each_piece_applies_when_its_source_says(repo, drive, host):
    set_up(repo, FILES, host)
    steps = [read("api/server.ts")] if host in able_to("read") else []
    outcome = drive(host, *steps, **COMMAND[host] | {"prompt": COMMAND[host]["prompt"] + " two"})
    expected = counted("root grouped nested local deep")
    if "disable-model-invocation" in catalog.find(host).limits:
        expected["manual"] = 1
    if host in ("claude", "qwen"):  # They load a scoped rule only with a file that it matches.
        assert marks(outcome.turns[0].text) == counted("root grouped")
    else:
        expected["top"] = 1
    assert marks(outcome.heard) == expected
    if host in ("claude", "pi"):
        assert "ARGS(4711|two)" in outcome.heard
    else:
        assert re.search(r"(?s)ARGS\(\$0\|\$1\).*\$0 stands for the first", outcome.heard)


def test_copilot_gets_once_what_github_and_claude_each_have(repo, drive):
    files = {
        "AGENTS.md": "MARK-root See [a](docs/a.md).\n",
        "docs/a.md": "More.\n",
        ".everyagent/rules/ours.md": "MARK-ours\n",
        ".claude/rules/claudes.md": "MARK-claudes\n",
        ".github/instructions/githubs.instructions.md": "---\napplyTo: '**'\n---\nMARK-githubs\n",
        ".claude/agents/helper.md": SKILL.format("helper", ""),
        ".claude/commands/mend.md": "---\ndescription: MARK-mend\n---\nMend it.\n",
    }
    set_up(repo, files, "claude", "copilot", "vscode")
    assert marks(drive("copilot").heard) == counted("root ours claudes githubs helper mend")


def test_codex_lists_no_skills_until_the_project_is_trusted(repo, drive):
    set_up(repo, {".agents/skills/ship/SKILL.md": SKILL.format("ship", "")}, "codex")
    assert not marks(drive("codex", trust=False, approve=False).heard)
    repo.write(repo.home / ".codex/config.toml", "")
    assert "goes without: skills" in repo.run("doctor", expect=1).stdout
