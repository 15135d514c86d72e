"""OpenVINO on this machine's processor: how many cores it may use, and which arithmetic it can do."""

import functools
import os
import platform
import sys
from typing import Any

import cv2
import numpy as np

from sidelight.engines.quota import cpu_quota
from sidelight.errors import InvalidArgumentError


@functools.cache
def openvino() -> Any:
    """Import OpenVINO. It reports every import to its makers unless its telemetry package is missing."""
    sys.modules["openvino_telemetry"] = None  # type: ignore[assignment]
    import openvino
    import openvino.frontend
    import openvino.opset13
    import openvino.passes
    import openvino.preprocess

    return openvino


@functools.cache
def core() -> Any:
    started = openvino().Core()
    # Each library starts a thread for every core that it sees, and under a quota they would all be throttled.
    if cores() < _visible_cores():
        from threadpoolctl import threadpool_limits

        started.set_property("CPU", {"INFERENCE_NUM_THREADS": cores()})
        cv2.setNumThreads(min(cv2.getNumThreads(), cores()))
        threadpool_limits(cores())
    return started


def cores() -> int:
    """How many this process can keep busy."""
    return min(_visible_cores(), _quota() or sys.maxsize)


_quota = functools.cache(cpu_quota)


def _visible_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@functools.cache
def full_precision() -> bool:
    choice = os.environ.get("SIDELIGHT_PRECISION") or "auto"
    if choice not in ("auto", "f32"):
        raise InvalidArgumentError(f"SIDELIGHT_PRECISION is {choice!r}; it must be auto or f32.")
    return choice == "f32"


def integer_arithmetic() -> bool:
    """Whether to run in 8 bits. The runtime has fast kernels for that on every x86 processor."""
    return not full_precision() and platform.machine().lower() in ("x86_64", "amd64")


@functools.cache
def bf16_arithmetic() -> bool:
    """Found by trying, as the runtime claims bf16 even when it has been kept from the instructions for it."""
    if full_precision() or "BF16" not in capabilities():
        return False
    ops = openvino().opset13
    planes = ops.parameter([1, 16, 8, 8], np.float32)
    trial = ops.convolution(planes, np.ones((16, 16, 3, 3), np.float32), [1, 1], [1, 1], [1, 1], [1, 1])
    try:
        compiled = core().compile_model(
            openvino().Model([trial], [planes]), "CPU", {"INFERENCE_PRECISION_HINT": "bf16"}
        )
    except RuntimeError:
        return False
    layers = [node.get_rt_info() for node in compiled.get_runtime_model().get_ordered_ops()]
    kernels = [
        layer["primitiveType"].astype(str).lower()
        for layer in layers
        if layer["layerType"].astype(str) == "Convolution"
    ]
    return any("bf16" in kernel and "ref" not in kernel for kernel in kernels)


def capabilities() -> list[str]:
    return list(core().get_property("CPU", "OPTIMIZATION_CAPABILITIES"))


def description() -> tuple[object, ...]:
    """Everything about this machine that a compiled network depends on."""
    name = core().get_property("CPU", "FULL_DEVICE_NAME")
    ceiling = os.environ.get("ONEDNN_MAX_CPU_ISA") or os.environ.get("DNNL_MAX_CPU_ISA")
    return openvino().get_version(), name, capabilities(), cv2.getCPUFeaturesLine(), ceiling
