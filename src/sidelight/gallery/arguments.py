"""Refuses an argument of the wrong type. A parameter's name means the same in every public call."""

import functools
import inspect
import os
from collections.abc import Callable, Iterable
from datetime import datetime
from itertools import chain
from numbers import Integral, Real
from typing import Any, NamedTuple, ParamSpec, TypeVar, get_args

import numpy as np

from sidelight.errors import InvalidArgumentError
from sidelight.store.records import Actor
from sidelight.types import Decision, FaceChoice, LivenessMode, Sample

P = ParamSpec("P")
T = TypeVar("T")


class Kind(NamedTuple):
    description: str
    holds: Callable[[Any], bool]


def _of_type(description: str, *types: Any) -> Kind:
    return Kind(description, lambda value: isinstance(value, types))


def _one_of(literal: Any) -> Kind:
    choices = get_args(literal)
    return Kind(" or ".join(map(repr, choices)), lambda value: isinstance(value, str) and value in choices)


def _whole_number(least: int) -> Kind:
    return Kind(
        f"a whole number, {least} or more", lambda value: isinstance(value, Integral) and int(value) >= least
    )


_RATE = Kind(
    "a rate above 0 and below 1, such as 0.001",
    lambda value: isinstance(value, Real) and 0 < float(value) < 1,
)
_FILE = Kind("a path or a binary stream", lambda value: _is_path(value) or _is_binary_stream(value))

KINDS = {
    **dict.fromkeys(("fmr", "fpir"), _RATE),
    **dict.fromkeys(("offset", "limit"), _whole_number(0)),
    **dict.fromkeys(("search", "source", "consent"), _of_type("text", str)),
    **dict.fromkeys(
        ("force", "merge", "create", "ignore_case", "needing_photo", "restrictions"),
        _of_type("True or False", Integral, np.bool_),
    ),
    **dict.fromkeys(("progress", "on_image"), Kind("a function", callable)),
    **dict.fromkeys(
        ("engine", "method"), Kind("a short name", lambda value: isinstance(value, str) and len(value) <= 40)
    ),
    "top": _whole_number(1),
    "face": _one_of(FaceChoice),
    "liveness": _one_of(LivenessMode),
    "moment": _of_type("a datetime", datetime),
    "max_bytes": Kind(
        "a number of bytes", lambda value: isinstance(value, Real) and 0 <= float(value) < 1e30
    ),
    "file": _FILE,
    "decision": _of_type("a Decision", Decision),
    "samples": Kind(
        "a list of samples",
        lambda value: isinstance(value, list | tuple) and all(isinstance(each, Sample) for each in value),
    ),
    "actor": _of_type("an Actor", Actor),
    "names": _of_type("a name or a list of names", Iterable),
    "photo_ids": _of_type("an id or a list of ids", Iterable),
    "people": Kind(
        "a dictionary, or pairs of a name and images",
        lambda value: isinstance(value, Iterable) and not isinstance(value, str | bytes),
    ),
}


def checked(call: Callable[P, T]) -> Callable[P, T]:
    """Check a call's arguments before it starts. A parameter's default always passes."""
    parameters = inspect.signature(call).parameters

    @functools.wraps(call)
    def check_and_call(*args: P.args, **kwargs: P.kwargs) -> T:
        for name, value in chain(zip(parameters, args, strict=False), kwargs.items()):
            kind = KINDS.get(name) if name in parameters else None
            if kind and value is not parameters[name].default and not kind.holds(value):
                raise InvalidArgumentError(f"{name} must be {kind.description}, not {_shown(value)}")
        return call(*args, **kwargs)

    return check_and_call


def _shown(value: object) -> str:
    """Never at length: a misplaced argument may be a whole photo, or a URL with a password."""
    is_short = isinstance(value, float | None) or (isinstance(value, int) and abs(value) < 1e30)
    is_word = isinstance(value, str) and len(value) < 20 and ":" not in value
    return repr(value) if is_short or is_word else type(value).__name__


def _is_path(value: object) -> bool:
    return isinstance(value, str | os.PathLike) and "\0" not in os.fsdecode(value)


def _is_binary_stream(value: object) -> bool:
    is_open = not getattr(value, "closed", False)
    return is_open and not hasattr(value, "encoding") and (hasattr(value, "read") or hasattr(value, "write"))
