"""The log at a million rows beside one of a thousand, and what a door adds to a decision.

python -m benchmarks.access log [--gallery FILE|URL]    (an empty gallery is filled first)
python -m benchmarks.access door [--gallery FILE|URL]   (needs SIDELIGHT_FACES and the anti-spoofing weights)
"""

import argparse
import random
import tempfile
import time
from datetime import UTC, datetime
from pathlib import Path

from benchmarks.tables import faces_folder, interleaved, print_table
from sidelight import Gallery
from sidelight.access import Access, Filter
from sidelight.store.access_tables import attempts
from sidelight.store.schema import people

PEOPLE = 1000
START, DAYS = datetime(2026, 1, 1, tzinfo=UTC).timestamp(), 365
FILTERS = {
    "The newest page": Filter(),
    "One day, long ago": Filter(since="2026-02-01", until="2026-02-01"),
    "One person": Filter(person="Person 123"),
    "Part of a name, 111 people": Filter(person="son 1"),
    "The same, refusals only": Filter(person="son 1", accepted=False),
    "Part of a name, everyone": Filter(person="son"),
    "A rarely used door": Filter(door="cellar"),
    "A key, refusals only": Filter(key_id=1, accepted=False),
    "A rare outcome at a busy door": Filter(door="front", outcome="suspended"),
}


def fill(access, rows):
    if access.log.newest_id():
        return
    for number in range(PEOPLE):
        access.gallery.add_person(f"Person {number}")
    doors = [access.doors.add(name, time_zone="UTC") for name in ("front", "back", "cellar")]
    keys = [access.keys.create(door.name, door=door.name)[0] for door in doors]
    draw = random.Random(0)
    with access.gallery.database.writing() as connection:
        ids = connection.scalars(people.select()).all()

        def row(number):
            (key,) = draw.choices(keys, (700, 299, 1))
            (outcome,) = draw.choices(("match", "no_match", "not_live", "suspended"), (9000, 900, 99, 1))
            person = None if outcome == "no_match" else draw.choice(ids)
            return {
                "at": START + number / rows * DAYS * 86400,
                "action": "identify",
                "outcome": outcome,
                "person_id": person,
                "had_person": bool(person),
                "key_id": key.id,
                "door_id": key.door_id,
                "score": draw.uniform(0, 15),
                "live": True,
                "tries": 1,
            }

        for first in range(0, rows, 1000):
            connection.execute(attempts.insert(), [row(first + each) for each in range(1000)])
        if connection.dialect.name == "postgresql":
            connection.exec_driver_sql("ANALYZE attempts")  # as its autovacuum soon would


def seconds(work):
    began = time.perf_counter()
    work()
    return time.perf_counter() - began


def time_log(large, folder):
    small = Access(Gallery(folder / "small.db"))
    fill(small, 1000)
    fill(large, 1_000_000)

    def page(wanted, deep=False):
        works = [
            lambda _, log=access.log, before=row if deep else None: log.page(wanted, before=before)
            for access, row in ((small, 100), (large, 100_000))
        ]
        return [f"{taken * 1000:.1f} ms" for taken in interleaved(works, range(5), rounds=1)]

    rows = [(name, *page(wanted)) for name, wanted in FILTERS.items()]
    print_table(
        ("A page of 50", "1,000 rows", "1,000,000 rows"),
        [*rows, ("Nine tenths down", *page(Filter(), deep=True))],
    )
    month = Filter(since="2026-06-01", until="2026-06-30")
    works = {
        "The daily summary of a month": lambda: large.log.days(month),
        "CSV of a month": lambda: sum(map(len, large.log.csv(month))),
    }
    print_table(
        ("At 1,000,000 rows", "Time"), [(name, f"{seconds(work):.2f} s") for name, work in works.items()]
    )


def time_door(access, _):
    reference, *frames = [
        each.read_bytes() for each in sorted((faces_folder() / "nuaa/live/0001").iterdir())[:31]
    ]
    gallery = access.gallery
    gallery.enroll("member", reference)
    access.groups.add("staff", "member")
    access.doors.add("gate", allow={"staff": "00:00-24:00"})
    door = access.checkpoint(access.keys.create("reader", door="gate")[0])
    anywhere = access.checkpoint(access.keys.create("app")[0])
    frames = [frame for frame in frames if gallery.verify("member", frame, liveness="required")]
    works = {
        "`gallery.verify`, with no anti-spoofing": lambda frame: gallery.verify(
            "member", frame, liveness="off"
        ),
        "`gallery.verify`": lambda frame: gallery.verify("member", frame),
        "Verify through a key with no door": lambda frame: anywhere.verify("member", frame),
        "Verify at a door": lambda frame: door.verify("member", frame),
        "Identify at a door": door.identify,
    }
    times = interleaved(list(works.values()), frames, rounds=3)
    assert not access.log.page(Filter(accepted=False))
    rows = [
        (name, f"{each * 1000:.1f} ms", f"{each / times[0]:.2f}")
        for name, each in zip(works, times, strict=True)
    ]
    print_table(("An accepted 640x480 JPEG", "Time", "Ratio"), rows)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("what", choices=("log", "door"))
    parser.add_argument("--gallery")
    given = parser.parse_args()
    with (
        tempfile.TemporaryDirectory() as folder,
        Gallery(given.gallery or Path(folder, "large.db")) as gallery,
    ):
        (time_log if given.what == "log" else time_door)(Access(gallery), Path(folder))


if __name__ == "__main__":
    main()
