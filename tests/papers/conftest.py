import pytest

from sidelight.engines import load_engine


@pytest.fixture(scope="session")
def engine():
    return load_engine("sface")
