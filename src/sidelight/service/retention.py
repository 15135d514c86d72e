"""A change of the retention periods, as `serve` and the API both take it."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Self

from sidelight.access import Access, Due, Retention


@dataclass(frozen=True, slots=True)
class RetentionChange:
    new: Retention | None = None
    """None if the periods stay as they are."""
    due: Due | None = None
    """What the new periods would erase now."""
    needs_confirming: bool = False

    @classmethod
    def of(cls, access: Access, days: Mapping[str, float | None]) -> Self:
        """`days` holds any of log_days, face_days and both."""
        kept, single = access.retention.get(), {name: days[name] for name in days.keys() - {"both"}}
        new = replace(Retention(days["both"], days["both"]) if "both" in days else kept, **single)
        if new == kept:
            return cls()
        due = access.retention.preview(new)
        # Programs that set both at once have always trimmed the log without being asked.
        return cls(new, due, bool(due if single else due.people))

    def apply(self, access: Access) -> None:
        if self.new:
            access.retention.set(self.new)
