import shutil

import pytest

from tests.doctor.helpers import SKILL, set_up
from tests.scratch import Repo


@pytest.fixture(scope="session")
def template(tmp_path_factory):
    folder = tmp_path_factory.mktemp("doctor")
    made = Repo(folder / "project", folder / "home")
    made.git("init", "-q")
    files = {".agents/skills/deploy/SKILL.md": SKILL.format("Ships a release.")}
    return set_up(made, "claude", "codex", files=files)


@pytest.fixture
def healthy(template, tmp_path):
    """A project for Claude Code and Codex with one skill, on a machine that has neither."""
    shutil.copytree(template.root, tmp_path / "project")
    return Repo(tmp_path / "project", tmp_path / "home")
