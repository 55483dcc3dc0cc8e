"""`everyagent check`: running the gate by hand or in CI."""

import os
import sys
from collections.abc import Collection

import click
from msgspec.structs import replace

from everyagent import project
from everyagent.cli.options import json_option
from everyagent.cli.output import print_json, say
from everyagent.config.gate import CHECKS, Gate
from everyagent.gate import changes, ci_formats, history, policy, run_checks, scope
from everyagent.gate.finding import format_findings
from everyagent.gate.scope import Scope
from everyagent.support import git
from everyagent.support.errors import UserError, counted, did_you_mean, printable
from everyagent.support.finding import Finding, any_blocking, as_data


@click.command()
@click.argument("paths", metavar="[PATH]...", nargs=-1, type=click.Path(readable=False))
@click.option("--all", "all_files", is_flag=True, help="Every file that git would commit, as it is on disk.")
@click.option(
    "--range", "commit_range", metavar="A..B", help="The commits after A up to B, with their messages."
)
@click.option("--trust", is_flag=True, help="Run the config's commands and formatters this once, as in CI.")
@click.option("--only", metavar="CHECK", multiple=True, help="Run only this check or project command.")
@click.option(
    "--format", "form", type=click.Choice(["github", "sarif"]), help="Print GitHub annotations, or SARIF."
)
@json_option
def command(
    paths: tuple[str, ...],
    all_files: bool,
    commit_range: str | None,
    trust: bool,
    only: tuple[str, ...],
    form: str | None,
    as_json: bool,
) -> None:
    """Check what is staged, as a commit would, or check PATHs as they are on disk.

    Exits 1 if a finding blocks.

    Example: everyagent check --range origin/main..HEAD --trust
    """
    if all_files and (paths or commit_range is not None):
        raise click.UsageError("--all cannot be combined with a PATH or with --range.")
    if form and as_json:
        raise click.UsageError("--format cannot be combined with --json.")
    if "attribution" in only and commit_range is None:
        raise click.UsageError("The attribution check reads commit messages, so it needs --range.")
    root = project.find_root()
    if not project.checkout(root):
        raise UserError(f"{project.set_up_root()} is not in a git repository. Run `git init` first.")
    names = [_relative_to_root(root, path, must_exist=commit_range is None) for path in paths]
    if commit_range is not None:
        base, tip = _ends(root, commit_range)
        in_force, commits = policy.for_range(root, base, tip), history.commits(root, f"{base}..{tip}")
        project_scope, checks = _selection(root, in_force.gate, only, trust)
        findings = history.check(replace(project_scope, base=base), commits, names, checks)
        subject = counted(len(commits), "commit")
    elif all_files or paths:
        in_force, on_disk = policy.for_files(root), changes.on_disk(root, names)
        project_scope, checks = _selection(root, in_force.gate, only, trust)
        findings = run_checks.run(replace(project_scope, on_disk=True), on_disk, checks)
        subject = counted(len(on_disk.files), "file")
    else:
        staged = changes.staged(root)
        in_force = policy.for_commit(root, staged.paths())
        project_scope, checks = _selection(root, in_force.gate, only, trust)
        findings = run_checks.run(project_scope, staged, checks)
        subject = counted(len(staged.files), "staged file")
    _show(root, findings if only else in_force.notes + findings, subject, "json" if as_json else form)
    sys.exit(1 if any_blocking(findings) else 0)


def _selection(root: str, gate: Gate, only: tuple[str, ...], trust: bool) -> tuple[Scope, Collection[str]]:
    """Returns the scope and the checks to run. Asking for one that is switched off is an error."""
    if not policy.is_on(gate):
        project.set_up_root(root)
        raise UserError("The gate is switched off in the config, so nothing was checked.")
    tables = {name: gate.table(name) for name in CHECKS} | gate.commands
    for name in only:
        if name not in tables:
            raise UserError(f"There is no check {name!r}. {did_you_mean(name, list(tables))}")
        if tables[name].mode == "off":
            raise UserError(f"`{name}` is switched off in the config, so nothing was checked.")
    if only:
        gate = replace(gate, commands={name: gate.commands[name] for name in only if name in gate.commands})
    checks = {*CHECKS}.intersection(only) | {"commands"} if only else run_checks.EVERY_CHECK
    return replace(scope.for_project(root, gate), trusted=trust), checks


def _show(root: str, findings: list[Finding], subject: str, form: str | None) -> None:
    if form == "json":
        print_json(
            {"version": 1, "blocked": any_blocking(findings), "findings": list(map(as_data, findings))}
        )
    elif form == "sarif":
        print_json(ci_formats.sarif(root, findings))
    elif findings:
        if form == "github":
            click.echo("\n".join(ci_formats.annotation(root, finding) for finding in findings))
        else:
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


def _ends(root: str, commit_range: str) -> tuple[str, str]:
    start, dots, end = commit_range.replace("...", "..").partition("..")
    if not dots:
        raise click.UsageError("--range takes A..B, such as origin/main..HEAD.")
    return _resolve_commit(root, start), _resolve_commit(root, end)


def _resolve_commit(root: str, name: str) -> str:
    arguments = ["rev-parse", "--quiet", "--verify", "--end-of-options", f"{name or 'HEAD'}^{{commit}}"]
    if commit := git.text(root, *arguments, ok=(0, 1)):
        return commit
    raise UserError(
        f"There is no commit {name or 'HEAD'!r}. In a shallow clone, run `git fetch --unshallow`."
    )
