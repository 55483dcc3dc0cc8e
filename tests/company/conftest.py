import pytest

from tests.company import publish_policy


@pytest.fixture
def policy(tmp_path):
    return publish_policy(tmp_path)
