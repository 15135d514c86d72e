"""The networks that find faces and embed them."""

import functools
import logging

from sidelight.engines.engine import Engine
from sidelight.engines.weights import sface_available
from sidelight.errors import InvalidArgumentError

__all__ = ["ENGINE_NAMES", "Engine", "default_engine_name", "load_engine"]

ENGINE_NAMES = ("sface", "dlib")


@functools.cache
def load_engine(name: str) -> Engine:
    if name == "sface":
        from sidelight.engines.sface import SFace
        from sidelight.engines.yunet import YuNet

        return Engine(name, YuNet(), SFace())
    if name == "dlib":
        from sidelight.engines.mmod import Mmod
        from sidelight.engines.resnet import ResNet

        return Engine(name, Mmod(), ResNet())
    raise InvalidArgumentError(f"There is no engine {name!r}; choose from {', '.join(ENGINE_NAMES)}.")


def default_engine_name() -> str:
    """The engine for a new gallery: the better one if its weights can be had."""
    if sface_available():
        return "sface"
    logging.getLogger("sidelight").warning(
        "Using the built-in dlib engine, as the sface weights cannot be downloaded. To upgrade, go online "
        "or put them in the folder that SIDELIGHT_MODELS names, then run `sidelight rebuild --engine sface`."
    )
    return "dlib"
