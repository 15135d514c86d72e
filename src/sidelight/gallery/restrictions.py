"""A suspension and a last day hold wherever a person is recognised, with or without a door."""

import time
from datetime import datetime

from sqlalchemy import Connection

from sidelight.gallery.decisions import refused_by_rule
from sidelight.gallery.time_zone import site_time_zone, zone_named
from sidelight.store.access import Row, groups
from sidelight.store.database import Database
from sidelight.types import Decision


def with_restrictions(database: Database, decision: Decision) -> Decision:
    """The decision, or a refusal if it names someone who is suspended or past their last day."""
    if decision.person is None or not groups.is_restricted(database, decision.person):
        return decision
    with database.reading() as connection:
        person = groups.person(connection, decision.person)
        if person and not person.suspended and not is_past_last_day(connection, person, time.time()):
            return decision
    return refused_by_rule(decision)


def is_past_last_day(connection: Connection, person: Row, now: float, time_zone: str | None = None) -> bool:
    """With no `time_zone`, the day ends in the site's."""
    if person.last_day is None:
        return False
    today = datetime.fromtimestamp(now, zone_named(time_zone or site_time_zone(connection))).date()
    return bool(today > person.last_day)
