"""Recognition methods: faces to templates, and templates to scores."""

from importlib import import_module

from sidelight.engines import Engine
from sidelight.errors import InvalidArgumentError
from sidelight.methods.base import Method

DEFAULT_METHOD = "adaptive"

# Imported on demand: the papers' methods bring in scikit-learn, which takes a second to load.
_CLASSES = {
    "adaptive": ("methods.adaptive", "AdaptiveMethod"),
    "rings": ("papers.rings", "RingsMethod"),
    "eigenfaces": ("papers.eigenfaces", "EigenfacesMethod"),
    "angle-mlp": ("papers.angle_mlp", "AngleMlpMethod"),
}
METHOD_NAMES = tuple(_CLASSES)


def load_method(name: str, engine: Engine) -> Method:
    if name not in _CLASSES:
        raise InvalidArgumentError(f"There is no method {name!r}; choose from {', '.join(METHOD_NAMES)}.")
    module, class_name = _CLASSES[name]
    method: Method = getattr(import_module(f"sidelight.{module}"), class_name)(engine)
    return method
