import pytest

from everyagent.hosts import catalog
from tests.hooks.agent import set_up
from tests.scratch import Repo


@pytest.fixture(scope="package")
def template(tmp_path_factory):
    """Set up for every host that has hooks. Tests that change files take `project`."""
    folder = tmp_path_factory.mktemp("events")
    hosts = [host.id for host in catalog.every() if host.events]
    return set_up(Repo(folder / "project", folder / "home"), *hosts)
