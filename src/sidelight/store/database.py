"""Connections, transactions and errors: what both databases have in common."""

import os
import weakref
from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import AbstractContextManager, closing, contextmanager
from typing import Any

from sqlalchemy import ClauseElement, Connection, Engine, Select, UpdateBase
from sqlalchemy.exc import DBAPIError, SQLAlchemyError

from sidelight.errors import StoreError

WAIT_SECONDS = 30
"""How long a writer waits for another."""

ENGINE_OPTIONS: dict[str, Any] = {
    "isolation_level": "AUTOCOMMIT",  # transactions begin explicitly, each with the locking that it needs
    "hide_parameters": True,  # names and templates stay out of tracebacks
    "pool_size": 8,
    "max_overflow": 12,
    "pool_timeout": WAIT_SECONDS,
    "pool_use_lifo": True,
}


class Database(ABC):
    """A database that threads can share. Whatever goes wrong in it is a StoreError."""

    is_server = False
    _why_closed = "the gallery has been closed"

    def __init__(self, engine: Engine, label: str) -> None:
        self.label = label
        """Names the database in messages; it never holds a password."""
        self._engine = engine
        self._process = os.getpid()
        self._compiled: dict[ClauseElement, str] = {}
        self._close = weakref.finalize(self, _dispose, engine, self._process)

    @abstractmethod
    def reading(self) -> AbstractContextManager[Connection]:
        """A transaction that sees one state of the database."""

    @abstractmethod
    def writing(self, *, durable: bool = True) -> AbstractContextManager[Connection]:
        """A transaction that commits unless its block raises.

        SQLite runs one at a time; on PostgreSQL the caller locks the rows that it reads and then changes.
        One that is not `durable` skips the wait for the disk: it survives a crash, but not a power cut.
        """

    @abstractmethod
    def check_can_hold_gallery(self, tables: list[str]) -> None:
        """Refuse, before anything is written, if these tables mean that the database is someone else's."""

    @abstractmethod
    def changing_format(self) -> AbstractContextManager[Connection]:
        """A transaction in which to create or upgrade the tables, one process at a time."""

    def start_using(self) -> None:  # noqa: B027 - only a file needs it
        """Comes once the database is known to be a gallery of the current format."""

    def rewrite_personal_tables(self, record: UpdateBase) -> None:  # noqa: B027 - a server has its vacuum
        """Leave no copy of a deleted row in the tables' pages, and `record` that in the same transaction."""

    def empty_journal(self, patience: float) -> bool:
        """Drop the old pages that the journal holds. False if a reader still needs them after this long."""
        return True  # only a server's operator can reach its log

    def one_row(self, query: Select[*tuple[Any, ...]], **values: Any) -> tuple[Any, ...] | None:
        """The cheapest way to ask, for a query that is built once and has only plain values."""
        self._check_open()
        with self._explained(), closing(self._engine.raw_connection()) as driver:
            try:
                rows = driver.execute(self._sql(query), values).fetchall()
            except self._engine.dialect.loaded_dbapi.Error:
                driver.invalidate()
                with self.reading() as connection:  # reconnects, or explains
                    rows = connection.execute(query, values).all()
        return tuple(rows[0]) if rows else None

    def quick_change(self, statement: UpdateBase, patience: float = WAIT_SECONDS, /, **values: Any) -> int:
        """Likewise for a change that need not be durable. Returns the number of rows changed.

        `patience` bounds the wait for SQLite's other writers.
        """
        with self.writing(durable=False) as connection:
            return connection.exec_driver_sql(self._sql(statement), values).rowcount

    @property
    def is_open(self) -> bool:
        return self._close.alive

    def close(self) -> None:
        self._close()

    def _sql(self, statement: ClauseElement) -> str:
        if statement not in self._compiled:
            self._compiled[statement] = str(statement.compile(self._engine))
        return self._compiled[statement]

    def _check_open(self) -> None:
        if not self.is_open:
            raise StoreError(f"{self.label}: {self._why_closed}")
        if self._process != os.getpid():  # after a fork, the connections are the parent's
            self._engine.dispose(close=False)
            self._process = os.getpid()

    def _explain(self, error: BaseException) -> str:
        return str(error).partition("\n")[0]

    @contextmanager
    def _transaction(self, *opening: str, reuse: bool = True) -> Iterator[Connection]:
        self._check_open()
        with self._explained(), self._engine.connect() as connection:
            if not reuse:  # its settings are about to change
                connection.detach()
            try:
                connection.exec_driver_sql(opening[0])
            except DBAPIError as error:
                if not error.connection_invalidated:
                    raise
                connection.rollback()  # the server restarted since this connection was last used
                connection.exec_driver_sql(opening[0])
            for statement in opening[1:]:
                connection.exec_driver_sql(statement)
            yield connection
            connection.commit()

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except (SQLAlchemyError, self._engine.dialect.loaded_dbapi.Error) as error:
            cause = getattr(error, "orig", None) or error
            raise StoreError(f"{self.label}: {self._explain(cause)}") from None


def _dispose(engine: Engine, owner: int) -> None:
    if os.getpid() == owner:  # a forked child must not hang up its parent's connections
        engine.dispose()
