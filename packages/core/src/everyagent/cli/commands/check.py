"""`everyagent check`: the gate, by hand or in CI."""

import os
import sys

import click
from msgspec.structs import replace

from everyagent import project
from everyagent.cli.options import json_option
from everyagent.cli.output import print_json, say
from everyagent.config.load import load
from everyagent.gate import changes, history, run_checks, scope
from everyagent.gate.finding import format_findings
from everyagent.support import git
from everyagent.support.errors import UserError, counted, printable
from everyagent.support.finding import Finding, any_blocking, as_data


@click.command()
@click.argument("paths", metavar="[PATH]...", nargs=-1, type=click.Path(readable=False))
@click.option("--all", "everything", is_flag=True, help="Every file that git would commit, as it is on disk.")
@click.option("--range", "span", metavar="A..B", help="The commits after A up to B, with their messages.")
@click.option("--trust", is_flag=True, help="Run the config's commands and formatters this once, as in CI.")
@json_option
def command(paths: tuple[str, ...], everything: bool, span: str | None, trust: bool, as_json: bool) -> None:
    """Judge what is staged, as a commit would; or PATHs as they are on disk.

    Exits 1 if a finding blocks.

    Example: everyagent check --range origin/main..HEAD --trust
    """
    if everything and (paths or span is not None):
        raise click.UsageError("--all goes with neither a PATH nor --range.")
    root = project.set_up_root()
    config = load(root)
    if not config.has("gate"):
        raise UserError("The gate is switched off in the config, so nothing was checked.")
    if not project.checkout(root):
        raise UserError(f"{root} is in no git repository. Run `git init` first.")
    here = replace(scope.for_project(root, config.gate), trusted=trust)
    inside = [_from_root(root, path, must_exist=span is None) for path in paths]
    if span is not None:
        commits = _commits(root, span)
        findings, subject = history.check(here, commits, inside), counted(len(commits), "commit")
    elif everything or paths:
        files = changes.on_disk(root, inside)
        findings, subject = (
            run_checks.run(replace(here, on_disk=True), files),
            counted(len(files.files), "file"),
        )
    else:
        files = changes.staged(root)
        findings, subject = run_checks.run(here, files), counted(len(files.files), "staged file")
    _show(findings, subject, as_json=as_json)
    sys.exit(any_blocking(findings))


def _show(findings: list[Finding], subject: str, *, as_json: bool) -> None:
    if as_json:
        print_json(
            {"version": 1, "blocked": any_blocking(findings), "findings": list(map(as_data, findings))}
        )
    elif findings:
        say(format_findings(findings, limit=None))
        blocking = sum(finding.level == "block" for finding in findings)
        say(
            f"{counted(len(findings), 'finding')} in {subject}; {blocking} blocking.",
            "red" if blocking else "yellow",
        )
    else:
        say(f"No findings in {subject}.", "green")


def _from_root(root: str, path: str, *, must_exist: bool) -> str:
    if must_exist and not os.path.lexists(path):
        raise UserError(f"There is no file {printable(path)}.")
    folder, name = os.path.split(os.path.abspath(path))
    full = os.path.realpath(path) if os.path.isdir(path) else os.path.join(os.path.realpath(folder), name)
    if project.is_outside(name := project.relative(root, full)):
        raise UserError(f"{printable(path)} is outside the project.")
    return name


def _commits(root: str, span: str) -> list[history.Commit]:
    start, dots, end = span.replace("...", "..").partition("..")
    if not dots:
        raise click.UsageError("--range takes A..B, such as origin/main..HEAD.")
    return history.commits(root, f"{_commit(root, start)}..{_commit(root, end)}")


def _commit(root: str, name: str) -> str:
    arguments = ["rev-parse", "--quiet", "--verify", "--end-of-options", f"{name or 'HEAD'}^{{commit}}"]
    if commit := git.text(root, *arguments, ok=(0, 1)):
        return commit
    raise UserError(
        f"There is no commit {name or 'HEAD'!r}. In a shallow clone, run `git fetch --unshallow`."
    )
