"""`sidelight identify --video`: one line for each appearance of a face."""

from __future__ import annotations

import signal
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager
from itertools import takewhile
from typing import TYPE_CHECKING

from sidelight.cli.common import Status
from sidelight.cli.decisions import colour_of, decision_json, identity_text
from sidelight.cli.output import note, print_json, say

if TYPE_CHECKING:
    from sidelight.gallery import Gallery


def watch(gallery: Gallery, source: str, seconds: float | None, as_json: bool) -> Status:
    from sidelight.tracking import follow
    from sidelight.vision.video import frames_from

    gallery.warm_up()
    accepted = []
    with closing(frames_from(source, seconds=seconds)) as frames, _stop_requests() as stop:
        for appearance in follow(gallery, takewhile(lambda _: not stop.is_set(), frames)):
            decision = appearance.decision
            accepted.append(decision.accepted)
            if as_json:
                print_json({"seconds": round(appearance.seconds, 3), **decision_json(decision)})
            else:
                say(f"{_clock(appearance.seconds)}  {identity_text(decision)}", colour=colour_of(decision))
    if not accepted:
        note("No face appeared.")
    return Status.DONE if any(accepted) else Status.NOT_ACCEPTED


@contextmanager
def _stop_requests() -> Iterator[threading.Event]:
    """Ctrl-C is the usual way to end a watch, so the faces still in view get their lines."""
    stop = threading.Event()
    before = {each: signal.signal(each, lambda *_: stop.set()) for each in (signal.SIGINT, signal.SIGTERM)}
    try:
        yield stop
    finally:
        for each, handler in before.items():
            signal.signal(each, handler)


def _clock(seconds: float) -> str:
    minutes, tenths = divmod(round(seconds * 10), 600)
    return f"{minutes // 60}:{minutes % 60:02}:{tenths / 10:04.1f}"
