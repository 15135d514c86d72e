"""A gallery of format 1 in use: Grace Hopper, Zoë, three keys, attempts and a retention period."""

import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import numpy as np

FOLDER = Path(__file__).parent / "formats"
ADMIN_SECRET = "56b76ef1-ff9d-4463-a0d1-29f895f9bfc8"
CLIENT_SECRET = "6505cadf-15e6-4269-a7cf-dadfeb9344f5"


def restore(location):
    """Put it in a new file, or in an empty PostgreSQL database."""
    service_rows = (FOLDER / "service-1.sql").read_text()
    if not str(location).startswith("postgres"):
        shutil.copy(FOLDER / "gallery-1.db", location)
        with closing(sqlite3.connect(location)) as connection:
            connection.executescript(service_rows)
        return location

    import psycopg

    source = sqlite3.connect(f"{(FOLDER / 'gallery-1.db').as_uri()}?immutable=1", uri=True)
    with closing(source), psycopg.connect(location) as server:
        server.execute("CREATE EXTENSION IF NOT EXISTS vector")
        server.execute((FOLDER / "postgres-1.sql").read_text())
        for table in ("sidelight", "people", "photos", "crops", "templates", "search_keys"):
            for row in source.execute(f"SELECT * FROM {table}"):
                if table == "search_keys":
                    row = (*row[:2], str((np.frombuffer(row[2], np.int8) / 254).tolist()))
                server.execute(f"INSERT INTO {table} VALUES ({', '.join(['%s'] * len(row))})", row)
        server.execute(service_rows)
        for table in ("people", "photos", "keys", "attempts"):
            server.execute(f"SELECT setval('{table}_id_seq', max(id)) FROM {table}")
    return location
