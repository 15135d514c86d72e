"""Runs networks on OpenVINO: without usage reporting, compiled once, from any thread."""

import functools
import inspect
import os
import sys
import threading
from collections.abc import Callable
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from sidelight.engines import compiled_cache
from sidelight.engines.weights import file_hash
from sidelight.errors import InvalidArgumentError, ModelError
from sidelight.types import Floats

Shape = tuple[int, ...]
_Compiled = tuple[Any, list[Any]]
"""A compiled model, and its requests that no thread is using."""

_VNNI_FEATURES = (23, 28)  # OpenCV's numbers for AVX512-VNNI and AVX-VNNI, which Python has no names for
_compiling = threading.RLock()
_thread = threading.local()


@functools.cache
def openvino() -> Any:
    """Import OpenVINO. It reports every import to its makers unless its telemetry package is missing."""
    sys.modules["openvino_telemetry"] = None  # type: ignore[assignment]
    import openvino
    import openvino.opset13
    import openvino.passes
    import openvino.preprocess

    return openvino


@functools.cache
def core() -> Any:
    return openvino().Core()


def read_onnx(path: Path) -> Any:
    """Read a model with its weights unpacked. Left packed, they give wrong outputs on several streams."""
    model = core().read_model(path)
    folding = openvino().passes.Manager()
    folding.register_pass(openvino().passes.ConstantFolding())
    folding.run_passes(model)
    return model


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@functools.cache
def full_precision() -> bool:
    choice = os.environ.get("SIDELIGHT_PRECISION") or "auto"
    if choice not in ("auto", "f32"):
        raise InvalidArgumentError(f"SIDELIGHT_PRECISION is {choice!r}; it must be auto or f32.")
    return choice == "f32"


def integer_arithmetic() -> bool:
    """Whether to run in 8 bits. Without VNNI, sums of 8-bit products can saturate."""
    return not full_precision() and any(map(cv2.checkHardwareSupport, _VNNI_FEATURES))


def favour_throughput() -> None:
    """Give each network call from this thread one core, since other threads keep the rest busy."""
    _thread.throughput = True


class Network:
    """A model with one input and one output, compiled on first use for each input shape.

    With `any_shape` it is compiled once, and `build` is given an empty shape.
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

    def __call__(self, batch: NDArray[Any]) -> Floats:
        key = (() if self._any_shape else batch.shape, getattr(_thread, "throughput", False))
        if key not in self._compiled:
            with _compiling:
                if key not in self._compiled:
                    # The first run is under the lock too: OpenVINO's bindings set themselves up
                    # during it, and deadlock if two threads get there at once.
                    compiled: _Compiled = self._compile(*key), []
                    output = _run(compiled, batch)
                    self._compiled[key] = compiled
                    return output
        return _run(self._compiled[key], batch)

    def _compile(self, shape: Shape, throughput: bool) -> Any:
        self._check_weights()  # also when the cache would do, so that deleting it never changes what works
        config = {"NUM_STREAMS": str(cores() if throughput else 1), "ENABLE_CPU_PINNING": "NO"}
        if self._any_shape:
            config["CPU_RUNTIME_CACHE_CAPACITY"] = "200"  # kernels kept for shapes seen; 5,000 by default
        # Elsewhere the runtime's default may be f16, whose range these networks were not checked in.
        capabilities = core().get_property("CPU", "OPTIMIZATION_CAPABILITIES")
        reduced = self._bf16 and "BF16" in capabilities and not full_precision()
        config["INFERENCE_PRECISION_HINT"] = "bf16" if reduced else "f32"
        arithmetic = "int8" if integer_arithmetic() else config["INFERENCE_PRECISION_HINT"]
        label = f"{self._name}-{'x'.join(map(str, shape))}-{arithmetic}-{config['NUM_STREAMS']}"
        platform = (openvino().get_version(), core().get_property("CPU", "FULL_DEVICE_NAME"), capabilities)
        built_from = platform, self._version, file_hash(Path(inspect.getfile(self._build)))
        try:
            if blob := compiled_cache.load(label, built_from):
                return core().import_model(blob, "CPU", config)
            model = core().compile_model(self._build(shape), "CPU", config)
        except RuntimeError as error:
            raise ModelError(f"The network {self._name} cannot be loaded: {error}") from error
        compiled_cache.save(label, built_from, model.export_model().getvalue())
        return model


def _run(compiled: _Compiled, batch: NDArray[Any]) -> Floats:
    model, idle = compiled
    try:
        request = idle.pop()
    except IndexError:
        request = model.create_infer_request()
    output = np.array(request.infer(batch, share_inputs=True, share_outputs=True)[0], np.float32)
    idle.append(request)
    return output
