"""OpenVINO, loaded without its usage reporting."""

import functools
import sys
from typing import Any


@functools.cache
def openvino() -> Any:
    """Import OpenVINO. It reports every import to its makers unless its telemetry package is missing."""
    sys.modules["openvino_telemetry"] = None  # type: ignore[assignment]
    import openvino

    return openvino
