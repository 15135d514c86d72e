"""Reads how much processor time a container or a systemd unit is allowed."""

import contextlib
import math
from collections.abc import Iterator
from pathlib import Path


def cpu_quota(root: Path = Path("/")) -> int | None:
    """In whole cores, rounded up; None if there is no limit. It knows both versions of Linux's cgroups."""
    quotas = []
    for folder in _groups(root):
        for files in (["cpu.max"], ["cpu.cfs_quota_us", "cpu.cfs_period_us"]):
            # With no limit, the allowance reads "max" or -1.
            with contextlib.suppress(OSError, ValueError):
                allowed, period = (
                    int(word) for file in files for word in (folder / file).read_text().split()
                )
                if allowed > 0:
                    quotas.append(math.ceil(allowed / period))
    return min(quotas, default=None)


def _groups(root: Path) -> Iterator[Path]:
    """This process's group and those above it, any of which may hold the limit."""
    try:
        lines = (root / "proc/self/cgroup").read_text().splitlines()
    except OSError:
        return
    for _, controllers, path in (line.split(":", 2) for line in lines):
        if not controllers or "cpu" in controllers.split(","):
            group = Path(path.lstrip("/"))
            yield from (root / "sys/fs/cgroup" / controllers / each for each in (group, *group.parents))
