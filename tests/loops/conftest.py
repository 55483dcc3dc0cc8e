import pytest

from tests.loops.project import LoopProject


@pytest.fixture
def project(tmp_path):
    return LoopProject(tmp_path / "my project", tmp_path / "home").set_up()
