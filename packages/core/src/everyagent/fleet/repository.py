"""Checking one repository. This runs in a worker process."""

import os
import re
from tempfile import TemporaryDirectory

from msgspec.structs import replace

from everyagent import project
from everyagent.doctor import checks
from everyagent.doctor.context import Setup
from everyagent.fleet import departures
from everyagent.packs import outdated, sources
from everyagent.packs.sources import Origin
from everyagent.packs.standing import Standing
from everyagent.support import git
from everyagent.support.errors import UserError
from everyagent.support.record import Record
from everyagent.sync.inherited import pins
from everyagent.sync.inherited.pins import Pin

# Hosts keep their files in hidden folders, at the top, or in Markdown.
_SETUP_FILES = ("/*", "!/*/", ".*", "**/.*/**", "*.md")


class Policy(Record, frozen=True, omit_defaults=False):
    """One extended setup."""

    standing: Standing
    commits_behind: int | None = None  # None if that is not known.


class Row(Record, frozen=True, omit_defaults=False):
    repository: str
    hosts: tuple[str, ...] = ()
    policies: tuple[Policy, ...] = ()
    drift: tuple[str, ...] = ()
    departures: tuple[str, ...] = ()
    problems: tuple[str, ...] = ()
    error: str = ""  # Why it could not be checked.

    @property
    def needs_attention(self) -> bool:
        """A departure needs none: the project has stated it in its config."""
        is_current = all(policy.standing.state == "current" for policy in self.policies)
        return bool(self.error or self.drift or self.problems or not is_current)


def check(target: str) -> Row:
    """Never raises, so that one repository cannot stop the others."""
    name = re.sub(r"(?<=://)[^/]*:[^/]*@|(?<=https://)[^/]*@", "", target)
    try:
        if os.path.isdir(target):
            return _check_folder(name, os.path.realpath(target), is_local=True)
        return _check_url(name, sources.parse(target))
    except (UserError, OSError) as error:
        return Row(name, error=" ".join(str(error).split()))
    except Exception as error:
        return Row(name, error=f"everyagent failed on it ({type(error).__name__}); run `doctor` there.")


def _check_url(name: str, origin: Origin) -> Row:
    if not sources.is_url(origin.source):
        raise UserError("It is not a folder, a file or a git URL.")
    with TemporaryDirectory(prefix="everyagent-") as folder:
        git.run(folder, "init", "--quiet", "--template=")
        git.run(folder, "remote", "add", "--", "origin", origin.source)
        git.run(folder, "sparse-checkout", "set", "--no-cone", "--", *_SETUP_FILES)
        only_the_tip = ("--depth=1", "--filter=blob:none", "--no-tags")
        git.run(folder, "fetch", "--quiet", *only_the_tip, "--", "origin", origin.ref or "HEAD")
        git.run(folder, "checkout", "--quiet", "FETCH_HEAD")
        root = os.path.realpath(os.path.join(folder, origin.subfolder))
        row = _check_folder(name, root, is_local=False)
        if row.drift or row.problems:
            # The cause may be a file that was not fetched, such as one that the instructions import.
            git.run(folder, "sparse-checkout", "disable")
            row = _check_folder(name, root, is_local=False)
        return row


def _check_folder(name: str, root: str, *, is_local: bool) -> Row:
    if not project.is_set_up(root):
        raise UserError(f"It has no {project.CONFIG}.")
    setup = Setup(root, in_ci=True)  # This machine's hosts and home say nothing about the repository.
    row = Row(name, setup.config.hosts)
    findings = [finding for finding in checks.run(setup) if finding.level != "note"]
    return replace(
        row,
        policies=tuple(_policy(pin, setup, is_local) for pin in pins.read(setup.tree).setups),
        drift=tuple(finding.problem for finding in findings if finding.check == "drift"),
        departures=tuple(departures.find(setup.tree, setup.config)),
        problems=tuple(finding.problem for finding in findings if finding.check != "drift"),
    )


def _policy(pin: Pin, setup: Setup, is_local: bool) -> Policy:
    if is_local or sources.is_url(pin.source):
        return Policy(outdated.of_pin(pin, setup.tree))
    reason = "It is a path, which means nothing outside a clone."
    return Policy(
        Standing(pin.name, "extends", pin.source, "", pin.commit or pin.hash, "not checked", reason=reason)
    )
