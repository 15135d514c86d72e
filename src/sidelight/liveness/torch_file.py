"""Reads the tensors of a PyTorch checkpoint in the older format, without PyTorch."""

import io
import pickle
import struct
from collections import OrderedDict
from typing import Any

import numpy as np
from numpy.typing import NDArray

_HEADER_PICKLES = 3


def _tensor(storage: tuple[str, str], offset: int, shape: tuple[int, ...], *_: object) -> tuple[Any, ...]:
    return storage, offset, shape


# A pickle can name any function to call. These stand-ins are all that it gets.
_ALLOWED = {
    ("collections", "OrderedDict"): OrderedDict,
    ("torch._utils", "_rebuild_tensor_v2"): _tensor,
    ("torch", "FloatStorage"): "<f4",
    ("torch", "LongStorage"): "<i8",
}


class _Unpickler(pickle.Unpickler):
    def find_class(self, module: str, name: str) -> Any:
        if (module, name) not in _ALLOWED:
            raise pickle.UnpicklingError(f"a checkpoint must not name {module}.{name}")
        return _ALLOWED[module, name]

    def persistent_load(self, reference: Any) -> tuple[str, str]:
        _, dtype, key, *_ = reference
        return key, dtype


def read_tensors(content: bytes) -> dict[str, NDArray[Any]]:
    """After a header come the tensors' places, the order of their storages, and then each storage's bytes."""
    stream = io.BytesIO(content)
    *_, places, order = (_Unpickler(stream).load() for _ in range(_HEADER_PICKLES + 2))
    dtypes = dict(storage for storage, _, _ in places.values())
    storages = {}
    for key in order:
        (count,) = struct.unpack("<q", stream.read(8))
        storages[key] = np.frombuffer(stream.read(count * np.dtype(dtypes[key]).itemsize), dtypes[key])
    return {
        name: storages[key][offset : offset + int(np.prod(shape))].reshape(shape)
        for name, ((key, _), offset, shape) in places.items()
    }
