"""Gives each job to one replica at a time. The database's clock is the only one, since replicas' differ."""

from collections.abc import Collection, Mapping
from typing import Any, TypeAlias

from sqlalchemy import Connection, bindparam, func, select

from sidelight.store.access import insert
from sidelight.store.camera_tables import leases

Report: TypeAlias = Mapping[str, Any]

_NOW = func.extract("epoch", func.now())
_REPORTS = select(leases.c.job, leases.c.report).where(leases.c.expires_at > _NOW)
_RENEW = (
    leases.update()
    .where(leases.c.holder == bindparam("replica"))
    .values(expires_at=_NOW + bindparam("seconds"))
    .returning(leases.c.job)
)


def hold(connection: Connection, holder: str, jobs: Collection[str], seconds: int) -> set[str]:
    """Keep or take as many of these jobs as can be had, and give up any others. Returns those now held."""
    held = set(connection.scalars(_RENEW, {"replica": holder, "seconds": seconds}))
    if held.difference(jobs):
        connection.execute(leases.delete().where(leases.c.holder == holder, leases.c.job.not_in(jobs)))
    if free := set(jobs) - held:
        free -= reports(connection).keys()
    terms = {"holder": holder, "expires_at": _NOW + seconds, "report": {}}
    for job in sorted(free):
        claim = insert(connection, leases).values(job=job, **terms)
        claim = claim.on_conflict_do_update(
            index_elements=["job"], set_=terms, where=leases.c.expires_at <= _NOW
        )
        held.update(connection.scalars(claim.returning(leases.c.job)))
    return held.intersection(jobs)


def publish(connection: Connection, holder: str, job: str, report: Report) -> None:
    connection.execute(leases.update().filter_by(holder=holder, job=job).values(report=report))


def reports(connection: Connection) -> dict[str, Report]:
    """Of each job that some replica is doing."""
    return {row.job: row.report for row in connection.execute(_REPORTS)}
