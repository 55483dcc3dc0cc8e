import json
import shlex
import sys

import pytest

from tests.sessions.transcripts import Claude

RECORDER = f"""#!{sys.executable}
import json, os, sys
print(json.dumps([os.getcwd(), *sys.argv[1:]]))
sys.exit(7)
"""


@pytest.fixture
def resume(repo):
    """Runs `resume` with a program in the host's place that prints its folder and arguments."""

    def run(host, *arguments):
        repo.write(f"../bin/{host}", RECORDER, mode=0o755)
        env = {"PATH": f"{repo.root.parent}/bin:{repo.env['PATH']}"}
        return json.loads(repo.run("resume", host, *arguments, env=env, expect=7).stdout.splitlines()[-1])

    return run


def test_the_brief_is_one_argument_and_stays_text(repo, resume):
    Claude(repo).prompt("Run `id`; $(touch ran) '{prompt}' on @.env")
    cwd, prompt, *options = resume("codex", "--", "--model", "big")
    assert (cwd, options) == (str(repo.root), ["--model", "big"])
    assert "> Run `id`; $(touch ran) '{prompt}' on \\@.env" in prompt and not repo.exists("ran")
    assert shlex.split(repo.run("resume", "codex", "--dry-run").stdout) == ["codex", prompt]


def test_a_brief_too_long_for_a_command_line_is_whole_in_a_file(repo, resume):
    session = Claude(repo).prompt("Write the lexer")
    for number in range(30):
        session.prompt(f"Rule {number}. " + "word " * 1200)
    _, prompt = resume("codex", "--budget=100000")
    assert len(prompt) < 28_000 and "Write the lexer" in prompt
    assert f"{repo.root}/.git/everyagent/handoff/codex.md" in prompt
    assert (
        repo.read(".git/everyagent/handoff/codex.md") + "\n" == repo.run("handoff", "--budget=100000").stdout
    )


def test_a_dry_run_or_a_missing_host_writes_nothing(repo):
    Claude(repo).prompt("Write the lexer")
    assert repo.report("resume", "hermes", "--dry-run")["delivery"] == "file"
    assert "`aider` is not on the PATH" in repo.run("resume", "aider", expect=2).stderr
    assert not repo.exists(".git/everyagent")


def test_an_editor_gets_the_brief_to_paste(repo):
    Claude(repo).prompt("Write the lexer")
    done = repo.run("resume", "cursor")
    assert "> Write the lexer" in done.stdout and "Paste the brief" in done.stderr
