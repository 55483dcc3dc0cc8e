import os

import pytest

from everyagent.hosts.schema.run import Package
from scripts import toolbox
from tests.gate.project import Project


@pytest.fixture
def ungated(tmp_path):
    """A repository with one commit, where everyagent was never run."""
    made = Project(tmp_path / "my project", tmp_path / "home")
    made.git("init", "-q")
    made.write("a.txt", "one\n")
    made.write("sub/b.txt", "two\n")
    made.commit()
    return made


@pytest.fixture
def gated(ungated):
    ungated.configure()
    return ungated


@pytest.fixture(params=["system git", "recent git"])
def any_git(request, ungated, install_tool):
    """Runs a test with both. Returns whether the git runs hooks from its config, as Debian's does not."""
    if request.param == "recent git":
        install_tool("conda-forge", "git", toolbox.RECENT_GIT.version)
    return ungated.call("git", "hook", "list", "pre-commit", expect=None).returncode != 129


@pytest.fixture
def install_tool(ungated):
    """Puts a real program on the project's PATH."""

    def install(registry, name, version, program=None):
        try:
            folders = [toolbox.install(Package(registry, name, version), program or name).parent]
            folders += [toolbox.node_folder()] if registry == "npm" else []
        except toolbox.Unavailable as error:
            pytest.skip(str(error))
        ungated.env["PATH"] = os.pathsep.join([*map(str, folders), ungated.env["PATH"]])

    return install
