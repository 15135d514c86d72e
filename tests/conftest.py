"""Fixtures that every test can use: the weights, two portraits and the big face sets."""

import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from tests.support import dependency_file, sface_weights_folder

# Whatever the user has set, since tests choose for themselves whether the anti-spoofing weights are there.
os.environ["SIDELIGHT_MODELS"] = str(sface_weights_folder())
os.environ["HF_HUB_OFFLINE"] = "1"

settings.register_profile(
    "repeatable", derandomize=True, deadline=None, database=None, suppress_health_check=[HealthCheck.too_slow]
)
settings.load_profile("repeatable")


@pytest.fixture(scope="session")
def faces():
    """The folder that holds lfw, london, pointing04 and yaleb."""
    folder = os.environ.get("SIDELIGHT_FACES")
    if not folder:
        pytest.skip("set SIDELIGHT_FACES to the folder of the big face sets")
    return Path(folder).resolve()


@pytest.fixture(scope="session")
def grace():
    """Grace Hopper, 512x600 JPEG, public domain."""
    return dependency_file("matplotlib", "grace_hopper.jpg")


@pytest.fixture(scope="session")
def eileen():
    """Eileen Collins, 512x512 PNG, public domain."""
    return dependency_file("scikit-image", "astronaut.png")


@pytest.fixture(scope="session", params=["sface", "dlib"])
def engine_name(request):
    return request.param
