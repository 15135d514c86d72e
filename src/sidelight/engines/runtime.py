"""Runs networks on OpenVINO: compiled once, from any thread, and in forked children too."""

import contextlib
import ctypes
import inspect
import logging
import os
import threading
import weakref
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sidelight.engines import compiled_cache, processor
from sidelight.engines.processor import core, cores, openvino
from sidelight.engines.weights import file_hash
from sidelight.errors import ModelError
from sidelight.types import Floats

__all__ = ["Network", "Shape", "cores", "favour_throughput", "openvino", "read_network"]

Shape = tuple[int, ...]
_Compiled = tuple[Any, list[Any]]
"""A compiled model, and its requests that no thread is using."""

_log = logging.getLogger(__name__)
_compiling = threading.RLock()
_thread = threading.local()
_networks: "weakref.WeakSet[Network]" = weakref.WeakSet()


def read_network(path: Path) -> Any:
    """Read an ONNX or TFLite file, as its suffix says."""
    reader = openvino().frontend.FrontEndManager().load_by_framework(path.suffix[1:])
    model = reader.convert(reader.load(str(path)))
    # Left packed, the weights give wrong outputs on several streams.
    folding = openvino().passes.Manager()
    folding.register_pass(openvino().passes.ConstantFolding())
    folding.run_passes(model)
    return model


def favour_throughput() -> None:
    """Give each network call from this thread one core, since other threads keep the rest busy."""
    _thread.throughput = True


class Network:
    """A model with one input and one output, compiled on first use for each input shape.

    With `any_shape` it is compiled once, and `build` is given an empty shape. `version` must change with any
    parameters that `build` reads, since the compiled form is kept on disk.
    """

    def __init__(
        self,
        name: str,
        build: Callable[[Shape], Any],
        *,
        check_weights: Callable[[], object] = lambda: None,
        bf16: bool = True,
        any_shape: bool = False,
        version: str = "",
    ) -> None:
        self._name = name
        self._build = build
        self._check_weights = check_weights
        self._bf16 = bf16
        self._any_shape = any_shape
        self._version = version
        self._compiled: dict[tuple[Shape, bool], _Compiled] = {}
        _networks.add(self)

    def __call__(self, batch: NDArray[Any]) -> Floats:
        key = (() if self._any_shape else batch.shape, getattr(_thread, "throughput", False))
        if key not in self._compiled:
            with _compiling:
                if key not in self._compiled:
                    # The first run is under the lock too: OpenVINO's bindings set themselves up
                    # during it, and deadlock if two threads get there at once.
                    self._compiled[key], output = self._first_run(batch, *key)
                    return output
        return _run(self._compiled[key], batch)

    def _first_run(self, batch: NDArray[Any], shape: Shape, throughput: bool) -> tuple[_Compiled, Floats]:
        streams = cores() if throughput else 1
        try:
            # Also when the cache would do, so that deleting it never changes what works.
            self._check_weights()
            if self._bf16 and processor.bf16_arithmetic():
                with contextlib.suppress(RuntimeError):
                    return self._load_and_run(batch, shape, streams, "bf16")
            # Named, because the runtime's default may be f16, whose range these networks were not checked in.
            return self._load_and_run(batch, shape, streams, "f32")
        except (RuntimeError, OSError) as error:
            raise ModelError(f"The network {self._name} cannot be loaded: {error}") from error

    def _load_and_run(
        self, batch: NDArray[Any], shape: Shape, streams: int, floats: str
    ) -> tuple[_Compiled, Floats]:
        """Whatever goes wrong with the cache, as after a change of processor, costs only a compilation."""
        config = {"NUM_STREAMS": str(streams), "ENABLE_CPU_PINNING": "NO", "INFERENCE_PRECISION_HINT": floats}
        if self._any_shape:
            config["CPU_RUNTIME_CACHE_CAPACITY"] = "200"  # kernels kept for shapes seen; 5,000 by default
        arithmetic = f"int8-{floats}" if processor.integer_arithmetic() else floats
        label = f"{self._name}-{'x'.join(map(str, shape))}-{arithmetic}-{streams}"
        built_from = processor.description(), self._version, file_hash(Path(inspect.getfile(self._build)))
        try:
            if blob := compiled_cache.load(label, built_from):
                cached: _Compiled = core().import_model(blob, "CPU", config), []
                return cached, _run(cached, batch)
        except Exception as error:  # noqa: BLE001
            _log.debug("The cached form of %s does not load: %s", self._name, error)
        compiled: _Compiled = core().compile_model(self._build(shape), "CPU", config), []
        output = _run(compiled, batch)
        try:
            compiled_cache.save(label, built_from, compiled[0].export_model().getvalue())
        except Exception as error:  # noqa: BLE001
            _log.debug("%s cannot be cached: %s", self._name, error)
        return compiled, output


def _run(compiled: _Compiled, batch: NDArray[Any]) -> Floats:
    model, idle = compiled
    try:
        request = idle.pop()
    except IndexError:
        request = model.create_infer_request()
    # A tensor skips the bindings' checks of an array, which add a tenth to a small network's time.
    shared = openvino().Tensor(np.require(batch, requirements=("C", "W")), shared_memory=True)
    request.infer(shared, share_outputs=True)
    output = np.array(request.get_output_tensor().data, np.float32)
    idle.append(request)
    return output


def _start_afresh() -> None:
    """A forked child has none of the threads that its parent's networks run on, so it loads its own."""
    for network in _networks:
        # Never freed, not even at exit, because freeing waits for those threads.
        ctypes.pythonapi.Py_IncRef(ctypes.py_object(network._compiled))
        network._compiled = {}
    _compiling.release()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(
        before=_compiling.acquire, after_in_parent=_compiling.release, after_in_child=_start_afresh
    )
