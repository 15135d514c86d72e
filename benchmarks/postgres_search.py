"""Identification in a very large gallery on PostgreSQL: its time, and how often it agrees with exact search.

python -m benchmarks.postgres_search [--people N]    (needs SIDELIGHT_FACES and SIDELIGHT_TEST_POSTGRES)

Give the server memory for the index, about 3 kB a person: SIDELIGHT_POSTGRES_MEMORY=3GB .ci/postgres start
"""

import argparse
import json
import os
import time
import uuid

import numpy as np
from pgvector import HalfVector
from sqlalchemy import func, select, text

from benchmarks.synthetic import Spread, agreement, fill, identify, name_of, placeholder, portrait
from benchmarks.tables import print_table
from sidelight import Gallery
from sidelight.gallery.recogniser import Recogniser
from sidelight.store import schema, vector_index
from sidelight.store.records import face_to_json, pack_template
from tests.postgres import empty_database

PROBES = 2000
ADDED_LATER = 1000


def copy(connection, table, rows):
    with connection.connection.cursor().copy(
        f"COPY {table.name} ({', '.join(table.c.keys())}) FROM STDIN"
    ) as stream:
        for row in rows:
            stream.write_row(row)


def load(gallery, templates, sample):
    """The rows that enrollment would write, but copied in bulk, and with no crops."""
    recogniser = Recogniser(gallery.engine_name, gallery.method_name)
    photo, ids = placeholder(sample).photo, range(1, len(templates) + 1)
    about = (photo.enrolled_at, photo.source, photo.consent, json.dumps(face_to_json(photo.face)), "[]")
    keys = (HalfVector(recogniser.key_of(each[None])).to_text() for each in templates)
    with gallery.database.writing() as connection:
        copy(connection, schema.people, ((each, *[name_of(each - 1)] * 3) for each in ids))
        copy(connection, schema.activity, ((each, time.time()) for each in ids))
        copy(connection, schema.photos, ((each, uuid.uuid4(), each, b"", *about) for each in ids))
        copy(connection, schema.templates, ((each, pack_template(templates[each - 1]), None) for each in ids))
        copy(connection, schema.search_keys, ((each, 1, key) for each, key in zip(ids, keys, strict=True)))
        connection.execute(
            schema.gallery.update().values(
                revision=1, searchable_people=len(ids), key_width=recogniser.engine.width
            )
        )
        for table in ("people", "photos"):
            connection.execute(select(func.setval(f"{table}_id_seq", len(ids))))


def build_indexes(gallery, count):
    """Returns their size in bytes."""
    width = gallery.engine.width
    with gallery.database.writing() as connection:
        connection.execute(text(f"SET LOCAL maintenance_work_mem = '{64_000 + 2 * count}kB'"))
        vector_index.replace_indexes(connection, width)
        connection.execute(text("ANALYZE"))
        return connection.scalar(select(func.pg_indexes_size(schema.search_keys.name)))


def timed(work, *arguments, **options):
    start = time.perf_counter()
    return work(*arguments, **options), time.perf_counter() - start


def report(gallery, count):
    random, sample = np.random.default_rng(0), gallery.detect(portrait())[0]
    enrolled, probes = Spread(gallery).people(count, random).swapaxes(0, 1)
    compared, fresh = probes[random.choice(count, (2, PROBES), replace=False)]
    loaded = count - ADDED_LATER
    _, loading = timed(load, gallery, enrolled[:loaded], sample)
    size, indexing = timed(build_indexes, gallery, count)
    _, adding = timed(fill, gallery, enrolled[loaded:], sample, first=loaded)
    same = agreement(gallery, enrolled, compared)  # this also brings the index into memory
    times = [1000 * timed(identify, gallery, probe)[1] for probe in fresh]
    rows = [
        ("Search and rescoring, median", f"{np.median(times):.1f} ms"),
        ("The same, 99th percentile", f"{np.percentile(times, 99):.1f} ms"),
        *same,
        ("Copying the rows in, and building the indexes", f"{loading:.0f} s and {indexing:.0f} s"),
        ("Storing one more person, indexes included", f"{1000 * adding / ADDED_LATER:.1f} ms"),
        ("Size of the indexes", f"{size / 1e6:,.0f} MB"),
    ]
    print_table((f"{count:,} people", "Measured"), rows)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--people", type=int, default=1_000_000)
    count = parser.parse_args().people
    with empty_database(os.environ["SIDELIGHT_TEST_POSTGRES"]) as url, Gallery(url) as gallery:
        report(gallery, count)


if __name__ == "__main__":
    main()
