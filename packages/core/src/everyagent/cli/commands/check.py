"""`everyagent check`: running the gate by hand or in CI."""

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
@click.option("--all", "all_files", is_flag=True, help="Every file that git would commit, as it is on disk.")
@click.option(
    "--range", "commit_range", metavar="A..B", help="The commits after A up to B, with their messages."
)
@click.option("--trust", is_flag=True, help="Run the config's commands and formatters this once, as in CI.")
@json_option
def command(
    paths: tuple[str, ...], all_files: bool, commit_range: str | None, trust: bool, as_json: bool
) -> None:
    """Check what is staged, as a commit would, or check PATHs as they are on disk.

    Exits 1 if a finding blocks.

    Example: everyagent check --range origin/main..HEAD --trust
    """
    if all_files and (paths or commit_range is not None):
        raise click.UsageError("--all cannot be combined with a PATH or with --range.")
    root = project.set_up_root()
    config = load(root)
    if not config.has("gate"):
        raise UserError("The gate is switched off in the config, so nothing was checked.")
    if not project.checkout(root):
        raise UserError(f"{root} is not in a git repository. Run `git init` first.")
    project_scope = replace(scope.for_project(root, config.gate), trusted=trust)
    names = [_relative_to_root(root, path, must_exist=commit_range is None) for path in paths]
    if commit_range is not None:
        commits = _commits(root, commit_range)
        findings = history.check(project_scope, commits, names)
        subject = counted(len(commits), "commit")
    elif all_files or paths:
        on_disk = changes.on_disk(root, names)
        findings = run_checks.run(replace(project_scope, on_disk=True), on_disk)
        subject = counted(len(on_disk.files), "file")
    else:
        staged = changes.staged(root)
        findings = run_checks.run(project_scope, staged)
        subject = counted(len(staged.files), "staged file")
    _show(findings, subject, as_json=as_json)
    sys.exit(1 if any_blocking(findings) else 0)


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


def _relative_to_root(root: str, path: str, *, must_exist: bool) -> str:
    """A symlink to a file is checked as a link, so only the folders in its path are resolved."""
    if must_exist and not os.path.lexists(path):
        raise UserError(f"There is no file {printable(path)}.")
    folder, name = os.path.split(os.path.abspath(path))
    full = os.path.realpath(path) if os.path.isdir(path) else os.path.join(os.path.realpath(folder), name)
    name = project.relative(root, full)
    if project.is_outside(name):
        raise UserError(f"{printable(path)} is outside the project.")
    return name


def _commits(root: str, commit_range: str) -> list[history.Commit]:
    start, dots, end = commit_range.replace("...", "..").partition("..")
    if not dots:
        raise click.UsageError("--range takes A..B, such as origin/main..HEAD.")
    return history.commits(root, f"{_resolve_commit(root, start)}..{_resolve_commit(root, end)}")


def _resolve_commit(root: str, name: str) -> str:
    arguments = ["rev-parse", "--quiet", "--verify", "--end-of-options", f"{name or 'HEAD'}^{{commit}}"]
    if commit := git.text(root, *arguments, ok=(0, 1)):
        return commit
    raise UserError(
        f"There is no commit {name or 'HEAD'!r}. In a shallow clone, run `git fetch --unshallow`."
    )
