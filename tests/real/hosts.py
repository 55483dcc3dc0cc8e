"""Installing the real hosts, and running them in a scratch repository."""

import os
from functools import cache

import pytest
from msgspec.structs import replace

from everyagent.hosts import catalog
from everyagent.verify.driver import Launch, drive
from scripts import toolbox

HOSTS = [host.id for host in catalog.every() if host.run]
# For `other_releases.py`: the versions to run in place of the pins, and the hosts that a test asked for.
RELEASES, USED = {}, set()


def able_to(action):
    return [name for name in HOSTS if action in catalog.find(name).run.tools]


def verified(feature):
    """The hosts whose descriptor says that a test shows this feature."""
    return [host.id for host in catalog.every() if feature in host.verified]


def installed(name):
    """Returns the path of a host's program, which is installed when a test first needs it."""
    USED.add(name)
    program, error = _try_to_install(name)
    if not program:
        give_up = pytest.fail if os.environ.get("CI") else pytest.skip
        give_up(f"{name} cannot be installed: {error}")
    return program


@cache  # A failure is remembered too, so that it is not repeated for each test.
def _try_to_install(name):
    run = catalog.find(name).run
    package = replace(run.package, version=RELEASES.get(name, run.package.version))
    try:
        return toolbox.install(package, run.program), None
    except toolbox.Unavailable as error:
        return None, error


def run_host(repo, name, *steps, expect=0, path=None, env=None, **launch):
    """Runs a host through `steps`; other options are fields of `Launch`.

    `path` replaces the repository's PATH, which has everyagent on it. Unless `expect` is None, the host
    must exit with that status and take every step.
    """
    program = installed(name)
    inherited = dict(repo.env)
    folders = inherited.pop("PATH").split(os.pathsep)
    node = filter(None, [toolbox.find_node()])
    path = tuple(str(folder) for folder in [*node, *(folders if path is None else path)])
    if name == "qwen":
        inherited |= _pause_before_a_shell_exits(repo)
    launch = Launch(program, repo.root, repo.home, path=path, env=inherited | (env or {}), **launch)
    outcome = drive(catalog.find(name).run, launch, steps)
    if expect is not None:
        assert (outcome.status, outcome.unused) == (expect, 0), outcome.output
    return outcome


def _pause_before_a_shell_exits(repo):
    """Qwen Code stops reading a command's output when the shell exits, and so may lose its last part."""
    file = repo.home / ".pause-at-exit"
    file.write_text("unset BASH_ENV; trap 'sleep 0.3' EXIT\n")
    return {"BASH_ENV": str(file)}
