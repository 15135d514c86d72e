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

from benchmarks.synthetic import Spread, agreement, fill, name_of, placeholder, portrait
from sidelight import Gallery
from sidelight.gallery import Embedding
from sidelight.gallery.recogniser import Recogniser
from sidelight.store import schema
from sidelight.store.records import face_to_json, pack_template
from tests.postgres import empty_database

PROBES = 1000
ADDED_LATER = 1000


def copy(connection, table, rows):
    with connection.connection.cursor().copy(
        f"COPY {table.name} ({', '.join(table.c.keys())}) FROM STDIN"
    ) as stream:
        for row in rows:
            stream.write_row(row)


def load(gallery, embeddings, sample):
    """The rows that enrollment would write, but copied in bulk, and with no crops."""
    recogniser = Recogniser(gallery.engine_name, gallery.method_name)
    templates = np.stack([recogniser.method.template_of(each) for each in embeddings])
    photo, ids = placeholder(sample).photo, range(1, len(embeddings) + 1)
    about = (photo.enrolled_at, photo.source, photo.consent, json.dumps(face_to_json(photo.face)), "[]")
    keys = (HalfVector(recogniser.key_of(each[None])).to_text() for each in templates)
    with gallery.database.writing() as connection:
        for index in schema.key_part_indexes:
            index.drop(connection)
        copy(connection, schema.people, ((each, name_of(each - 1), name_of(each - 1)) for each in ids))
        copy(connection, schema.photos, ((each, uuid.uuid4(), each, b"", *about) for each in ids))
        copy(connection, schema.templates, zip(ids, map(pack_template, templates), strict=True))
        copy(connection, schema.search_keys, ((each, 1, key) for each, key in zip(ids, keys, strict=True)))
        connection.execute(schema.gallery.update().values(revision=1, searchable_people=len(ids)))
        for table in ("people", "photos"):
            connection.execute(select(func.setval(f"{table}_id_seq", len(ids))))


def build_indexes(gallery, count):
    """Returns their size in bytes."""
    with gallery.database.writing() as connection:
        connection.execute(text(f"SET LOCAL maintenance_work_mem = '{64_000 + 2 * count}kB'"))
        for index in schema.key_part_indexes:
            index.create(connection)
        connection.execute(text("ANALYZE"))
        return connection.scalar(select(func.pg_indexes_size(schema.search_keys.name)))


def timed(work, *arguments, **options):
    start = time.perf_counter()
    return work(*arguments, **options), time.perf_counter() - start


def report(gallery, count):
    random, sample = np.random.default_rng(0), gallery.detect(portrait())[0]
    spread = Spread.of_lfw(gallery, os.environ["SIDELIGHT_FACES"])
    people = spread.people(count, random)
    enrolled, loaded = spread.photos(people, random), count - ADDED_LATER
    probes = spread.photos(people[random.choice(count, PROBES, replace=False)], random)
    _, loading = timed(load, gallery, enrolled[:loaded], sample)
    size, indexing = timed(build_indexes, gallery, count)
    _, adding = timed(fill, gallery, enrolled[loaded:], sample, first=loaded)
    same = agreement(gallery, enrolled, probes)  # this also brings the index into memory
    fresh = spread.photos(people[random.choice(count, PROBES, replace=False)], random)
    times = [1000 * timed(gallery.rank, [Embedding(probe)], top=1)[1] for probe in fresh]

    print(f"| {count:,} people | Measured | Target |\n|---|---|---|")
    print(f"| Search and rescoring, median | {np.median(times):.1f} ms | 20 ms |")
    print(f"| The same, 99th percentile | {np.percentile(times, 99):.1f} ms | |")
    print(f"| Genuine probes decided as by exact search | {same.decisions:.1%} | 99% |")
    print(f"| Genuine probes that exact search accepts | {same.accepted:.1%} | |")
    print(f"| Nearest person found, of probes that score 6 or more | {same.nearest:.1%} | |")
    print(f"| Copying the rows in, and building the indexes | {loading:.0f} s and {indexing:.0f} s | |")
    print(f"| Storing one more person, index included | {1000 * adding / ADDED_LATER:.1f} ms | |")
    print(f"| Size of the indexes | {size / 1e6:,.0f} MB | |")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--people", type=int, default=1_000_000)
    count = parser.parse_args().people
    with empty_database(os.environ["SIDELIGHT_TEST_POSTGRES"]) as url, Gallery(url) as gallery:
        report(gallery, count)


if __name__ == "__main__":
    main()
