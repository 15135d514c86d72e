"""What every benchmark needs: the face sets, interleaved timing and Markdown output."""

import os
import statistics
import time
from pathlib import Path

from tests.support import sface_weights_folder

os.environ.setdefault("SIDELIGHT_MODELS", str(sface_weights_folder()))


def faces_folder():
    return Path(os.environ["SIDELIGHT_FACES"])


def print_table(header, rows):
    print("| " + " | ".join(header) + " |\n" + "|---" * len(header) + "|")
    for row in rows:
        print("| " + " | ".join(map(str, row)) + " |", flush=True)
    print()


def interleaved(works, inputs, *, block=10, rounds=2):
    """Each work's median seconds on an input. They take turns, so that all meet the same machine."""
    times = [[] for _ in works]
    for work in works:
        for item in inputs[:block]:
            work(item)
    for start in list(range(0, len(inputs), block)) * rounds:
        for work, taken in zip(works, times, strict=True):
            time.sleep(0.03)  # the last one's idle threads spin for a moment
            for item in inputs[start : start + block]:
                began = time.perf_counter()
                work(item)
                taken.append(time.perf_counter() - began)
    return [statistics.median(taken) for taken in times]
