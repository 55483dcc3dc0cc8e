"""Running and installing hosts, as far as that can be tested without a real one."""

import os
import sys
from pathlib import Path

import pytest

from everyagent.hosts import catalog
from everyagent.verify import isolated_run
from everyagent.verify.driver import Launch, drive

INSTALL = Path(__file__).parents[2] / "scripts/install_hosts.py"


@pytest.mark.parametrize("isolated", [True, False])
def test_a_host_that_hangs_is_ended_with_its_children(repo, monkeypatch, isolated):
    if not isolated:
        monkeypatch.setattr(isolated_run, "namespace_command", tuple)
    os.mkfifo(repo.root / "held")
    held = os.open(repo.root / "held", os.O_RDONLY | os.O_NONBLOCK)
    script = "sleep 600 > held & echo started; wait"
    launch = Launch(Path("/bin/sh"), repo.root, repo.home, argv=("-c", script), timeout=1)
    outcome = drive(catalog.find("pi").run, launch)
    assert (outcome.status, outcome.output) == (None, "started\n")
    assert os.read(held, 1) == b""  # raises while a writer lives
    os.close(held)


@pytest.mark.parametrize(("ci", "status"), [("", 0), ("true", 1)])
def test_a_host_that_cannot_be_installed_fails_only_ci(repo, ci, status):
    env = {"PATH": "", "CI": ci, "EVERYAGENT_TOOLS": str(repo.home / "tools")}
    done = repo.call(sys.executable, INSTALL, "codex", env=env, expect=status)
    assert "codex cannot be installed: it needs micromamba" in done.stderr
