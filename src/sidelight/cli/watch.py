"""`sidelight identify --video`: one line for each appearance of a face."""

from __future__ import annotations

import signal
from collections.abc import Generator, Iterator
from contextlib import closing, suppress
from typing import TYPE_CHECKING

from sidelight.cli.common import Status
from sidelight.cli.decisions import colour_of, decision_json, identity_text
from sidelight.cli.output import note, print_json, say

if TYPE_CHECKING:
    from sidelight.gallery import Gallery
    from sidelight.vision.video import Frame


def watch(gallery: Gallery, source: str, seconds: float | None, as_json: bool) -> Status:
    from sidelight.tracking import follow
    from sidelight.vision.video import frames_from

    gallery.warm_up()
    accepted = []
    with closing(frames_from(source, seconds=seconds)) as video, closing(_until_stopped(video)) as frames:
        for appearance in follow(gallery, frames):
            decision = appearance.decision
            accepted.append(decision.accepted)
            if as_json:
                print_json({"seconds": round(appearance.seconds, 3), **decision_json(decision)})
            else:
                say(f"{_clock(appearance.seconds)}  {identity_text(decision)}", colour=colour_of(decision))
    if not accepted:
        note("No face appeared.")
    return Status.DONE if any(accepted) else Status.NOT_ACCEPTED


def _until_stopped(frames: Iterator[Frame]) -> Generator[Frame]:
    """Ctrl-C is the usual way to end a watch, so it ends only the frames, and those in view get lines."""
    is_stopped = is_waiting = False

    def stop(*_: object) -> None:
        nonlocal is_stopped, is_waiting
        is_stopped, was_waiting, is_waiting = True, is_waiting, False
        if was_waiting:  # a camera that is offline may never give another frame
            raise KeyboardInterrupt

    before = {each: signal.signal(each, stop) for each in (signal.SIGINT, signal.SIGTERM)}
    try:
        with suppress(KeyboardInterrupt, StopIteration):
            while not is_stopped:
                is_waiting = True
                frame = next(frames)
                is_waiting = False
                yield frame
    finally:
        for each, handler in before.items():
            signal.signal(each, handler)


def _clock(seconds: float) -> str:
    minutes, tenths = divmod(round(seconds * 10), 600)
    return f"{minutes // 60}:{minutes % 60:02}:{tenths / 10:04.1f}"
