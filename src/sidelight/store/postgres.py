"""A gallery on a PostgreSQL server with pgvector."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from importlib.util import find_spec

from sqlalchemy import URL, Boolean, Connection, Double, Integer, Table, create_engine, make_url
from sqlalchemy.exc import ArgumentError

from sidelight.errors import StoreError
from sidelight.store.database import ENGINE_OPTIONS, WAIT_SECONDS, Database
from sidelight.store.schema import UtcTime, metadata, personal_tables

FORMAT_LOCK = int.from_bytes(b"sidelite")
CONNECTION_DEFAULTS = {
    "application_name": "sidelight",
    "client_encoding": "utf8",
    "connect_timeout": "5",
    "tcp_user_timeout": "15000",  # a server that vanishes is an error, not a hang
    "keepalives_idle": "10",
}


class PostgresDatabase(Database):
    is_server = True

    def __init__(self, location: str) -> None:
        if not (find_spec("psycopg") and find_spec("pgvector")):
            raise StoreError("a PostgreSQL gallery needs its drivers: pip install 'sidelight[postgres]'")
        url = _parse(location)
        label = URL.create("postgresql", url.username, None, url.host, url.port, url.database)
        url = url.set(drivername="postgresql+psycopg", query={**CONNECTION_DEFAULTS, **url.query})
        try:
            # A pooler in transaction mode may run the next statement where this one was not prepared.
            engine = create_engine(url, connect_args={"prepare_threshold": None}, **ENGINE_OPTIONS)
        except ArgumentError:
            raise StoreError(f"{label}: the hosts and ports in the URL cannot be read") from None
        super().__init__(engine, str(label))

    def reading(self) -> AbstractContextManager[Connection]:
        return self._transaction("BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY")

    def writing(self, *, durable: bool = True) -> AbstractContextManager[Connection]:
        begin = f"BEGIN ISOLATION LEVEL READ COMMITTED; SET LOCAL lock_timeout = '{WAIT_SECONDS}s'"
        return self._transaction(begin if durable else f"{begin}; SET LOCAL synchronous_commit = off")

    def check_can_hold_gallery(self, tables: list[str]) -> None:
        if taken := sorted(metadata.tables.keys() & tables):
            raise StoreError(
                f"{self.label}: this is not a sidelight gallery, and its table '{taken[0]}' is in the way; "
                "give sidelight a database of its own"
            )

    @contextmanager
    def changing_format(self) -> Iterator[Connection]:
        with self._transaction(
            "BEGIN ISOLATION LEVEL READ COMMITTED",
            f"SELECT pg_advisory_xact_lock({FORMAT_LOCK})",
            "CREATE EXTENSION IF NOT EXISTS vector",
        ) as connection:
            yield connection
            for table in personal_tables():
                _keep_no_statistics(connection, table)


def _keep_no_statistics(connection: Connection, table: Table) -> None:
    """ANALYZE copies sample values into `pg_stats`, where they would outlive their person's erasure.

    Giving a column the type that it already has is how its owner can drop the samples taken so far.
    """
    changes = [
        f'ALTER "{each.name}" TYPE {each.type.compile(connection.dialect)}, '
        f'ALTER "{each.name}" SET STATISTICS 0'
        for each in table.columns
        if not isinstance(each.type, Integer | Boolean | Double | UtcTime)
    ]
    if changes:
        connection.exec_driver_sql(f'ALTER TABLE "{table.name}" {", ".join(changes)}')


def _parse(location: str) -> URL:
    # No message quotes a URL that cannot be read, since any part of it may be the password.
    try:
        if location.count("@") <= 1:
            return make_url(location)
    except (ArgumentError, ValueError):
        pass
    raise StoreError(
        "the gallery's URL cannot be read: write postgresql://user:password@host:port/database, "
        "with %40 for each @ in the user or password"
    )
