"""What the manual and the help show must work."""

import re
import shlex
from pathlib import Path

import click
import pytest

from everyagent.cli.app import app

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
# Pages whose commands need nothing but a repository.
RUNNABLE = ["setup.md", "mcp.md", "personal.md"]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text("utf-8"), re.MULTILINE | re.DOTALL)


def commands(page):
    lines = (line for block in blocks(page, "sh") for line in block.replace("\\\n", "").splitlines())
    return [line for line in lines if line.startswith("everyagent ")]


def every_command(command=app, path=()):
    yield path, command
    if not isinstance(command, click.Group):
        return
    for name in command.list_commands(None):
        yield from every_command(command.get_command(click.Context(command), name), (*path, name))


def check_usage(line):
    """Parses the command's options and arguments, without running it."""
    words, command = shlex.split(re.split(r" [|<>&]", line)[0], comments=True)[1:], app
    while isinstance(command, click.Group) and words and not words[0].startswith("-"):
        command = command.get_command(click.Context(command), words.pop(0))
        assert command, line
    assert command.make_parser(click.Context(command)).parse_args(words)[1] == [], line


def test_every_help_has_an_example_that_parses():
    for path, command in every_command():
        examples = re.findall(r"\beveryagent .*", (command.help or "").partition("Example")[2])
        assert examples, path
        for example in examples:
            check_usage(example)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.relative_to(ROOT).as_posix())
def test_a_pages_commands_parse_and_its_links_lead_somewhere(page):
    for line in commands(page):
        check_usage(line)
    for link in re.findall(r"\]\((?!https?:|#)([^)#]+)", page.read_text("utf-8")):
        assert (page.parent / link).exists(), link


@pytest.mark.parametrize("name", RUNNABLE)
def test_a_pages_commands_run(repo, name):
    repo.run("init", "--host=hermes", "--without=gate")
    for line in commands(ROOT / "docs" / name):
        repo.call("sh", "-c", line)


@pytest.mark.parametrize("name", ["mcp.md", "permissions.md", "gate.md"])
def test_a_pages_configs_are_valid(repo, name):
    for block in blocks(ROOT / "docs" / name, "toml"):
        repo.write(".everyagent/config.toml", block)
        repo.run("mcp", "list")


def test_the_shell_completes_commands_and_hosts(repo):
    def complete(line):
        env = {
            "_EVERYAGENT_COMPLETE": "bash_complete",
            "COMP_WORDS": line,
            "COMP_CWORD": str(line.count(" ")),
        }
        return [row.partition(",")[2] for row in repo.run(env=env).stdout.split()]

    assert complete("everyagent sy") == ["sync"]
    assert complete("everyagent init --without sk") == ["skills"]
    for start in ("init --host", "hosts", "resume", "handoff --from", "loop start --host", "mcp lend --host"):
        assert complete(f"everyagent {start} cl") == ["claude", "cline"]


def test_no_summary_of_a_command_is_cut(repo):
    groups = [path for path, command in every_command() if isinstance(command, click.Group)]
    for path in groups:
        assert "..." not in repo.run(*path, "--help").stdout.partition("Show this message")[2]
