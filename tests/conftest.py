import pytest

from tests.hooks.agent import Agent, copy
from tests.scratch import Repo


@pytest.fixture
def repo(tmp_path):
    """An empty git repository."""
    made = Repo(tmp_path / "project", tmp_path / "home")
    made.git("init", "-q")
    return made


@pytest.fixture
def project(template, tmp_path):
    """A copy of the `template` that the test's folder declares."""
    return copy(template, tmp_path)


@pytest.fixture
def claude(project):
    return Agent(project, "claude")
