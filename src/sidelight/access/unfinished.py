"""Ends what was begun and left: links, challenges and kiosks' visits."""

import time
from collections import defaultdict

from sqlalchemy import Connection

from sidelight.access import kiosk, kiosk_state
from sidelight.access.attempts import Source
from sidelight.access.credentials import Kind
from sidelight.access.doors import door_by_id
from sidelight.access.keys import Key
from sidelight.access.outcomes import Refusal
from sidelight.access.referee import Entry, Referee
from sidelight.gallery import Gallery
from sidelight.store.access import keys, pending


def end_unfinished(gallery: Gallery) -> None:
    now = time.time()
    with gallery.database.writing(durable=False) as connection:
        keys.drop_expired(connection, now, with_their_keys=Kind.PAIRING)
        # One row for each source, or asking for challenges would be a way to flood the log.
        expiries = defaultdict(list)
        for row in pending.take_expired_challenges(connection, now):
            expiries[row.key_id, row.door_id].append(row.expires_at)
        for ids, times in expiries.items():
            entry = Entry("challenge", cause=Refusal.CHALLENGE_EXPIRED, tries=len(times), at=max(times))
            _referee(gallery, connection, *ids).rule(connection, entry)
    with gallery.database.writing(durable=False) as connection:
        for row in pending.take_ended_visits(connection, now - kiosk.LONGEST_SECONDS):
            if visit := kiosk_state.load(connection, row):
                kiosk.close(connection, _referee(gallery, connection, row.key_id, row.door_id), visit)


def _referee(gallery: Gallery, connection: Connection, key_id: int | None, door_id: int | None) -> Referee:
    key = Key.of(keys.get(connection, key_id)._mapping) if key_id else None
    return Referee(gallery, Source(key, door_by_id(connection, door_id) if door_id else None), None)
