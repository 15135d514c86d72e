from tests.cameras.conftest import *  # noqa: F403 - its fixtures
