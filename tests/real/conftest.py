from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest

from tests.real.hosts import run_host
from tests.scratch import Repo


@pytest.hookimpl(tryfirst=True)  # The marker must be there before `-m` selects tests.
def pytest_collection_modifyitems(items):
    for item in items:
        if item.path.is_relative_to(Path(__file__).parent):
            item.add_marker(pytest.mark.real_host)


@pytest.fixture
def drive(repo):
    """`drive("codex", shell("git status"), cwd="sub")` runs a real host in `repo`; see `run_host`."""
    return partial(run_host, repo)


@pytest.fixture
def short_repo():
    """A repository with a short path. Editors put sockets into HOME, and a socket's path is limited."""
    with TemporaryDirectory() as folder:
        made = Repo(Path(folder, "project"), Path(folder, "home"))
        made.git("init", "-q")
        yield made
