import pytest

from tests import lived_in


@pytest.fixture
def lived(repo):
    return lived_in.build(repo)
