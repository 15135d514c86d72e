"""Empty databases on the server that SIDELIGHT_TEST_POSTGRES names."""

import os
import uuid
from contextlib import contextmanager

import pytest
from sqlalchemy import make_url


def server_url():
    url = os.environ.get("SIDELIGHT_TEST_POSTGRES")
    if not url:
        pytest.skip("set SIDELIGHT_TEST_POSTGRES to a server's URL; `.ci/postgres start` prints one")
    return url


def run_sql(url, statement):
    import psycopg

    with psycopg.connect(url, autocommit=True) as connection:
        connection.execute(statement)


@contextmanager
def empty_database(server):
    name = f"sidelight_{uuid.uuid4().hex}"
    run_sql(server, f"CREATE DATABASE {name}")
    try:
        yield make_url(server).set(database=name).render_as_string(hide_password=False)
    finally:
        run_sql(server, f"DROP DATABASE {name} WITH (FORCE)")
